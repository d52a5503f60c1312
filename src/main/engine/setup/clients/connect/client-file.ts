import { existsSync } from 'node:fs'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import { fileError, readTextFile, type TextFile } from '../../text-files.ts'
import { CLIENTS } from '../known/clients.ts'
import { formatOf } from '../read/config-text.ts'
import { parseFile } from '../read/entries.ts'
import { takeBack, type ConfigChange, type ConfigShape } from '../write/config-edit.ts'

export function shapeOf(client: ClientId, path: string): ConfigShape {
  return { format: formatOf(path), root: String(CLIENTS[client].roots[0]) }
}

export function changing<Result>(path: string, change: () => Result): Result {
  try {
    return change()
  } catch (error) {
    throw fileError(path, 'was left as it is', error)
  }
}

/** The client's file as it would be without `change`, and the entries that this brings back. */
export function readOriginal(
  client: ClientId,
  path: string,
  change: ConfigChange | undefined,
): TextFile & { restored: string[] } {
  const file = existsSync(path) ? readTextFile(path) : { text: '', mark: '' }
  parseFile(path, file.text)
  if (!change) return { ...file, restored: [] }
  return { ...file, ...changing(path, () => takeBack(file.text, shapeOf(client, path), change)) }
}
