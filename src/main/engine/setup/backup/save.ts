import { randomUUID } from 'node:crypto'
import { existsSync, realpathSync } from 'node:fs'
import { rename, rm, stat } from 'node:fs/promises'
import { basename, dirname, isAbsolute } from 'node:path'
import type { Output } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { storeFile } from '../../base/store/open.ts'
import { fileError, replaceFile } from '../text-files.ts'
import { exportSettings, type ExportDeps } from './export.ts'
import { snapshot } from './snapshot.ts'

const NOTE =
  'The backup holds the arguments and results of Calls, and none of the secrets in the keychain.'

function assertFreeToWrite(home: string, file: string): void {
  if (!isAbsolute(file)) throw new ToolwatchError('invalid_input', `${file} is not a full path.`)
  const real = existsSync(file) ? realpathSync(file) : file
  const inFolder = existsSync(dirname(real)) && realpathSync(dirname(real)) === realpathSync(home)
  if (inFolder && /^(toolwatch\.db|engine\.|api\.key)/i.test(basename(real))) {
    throw new ToolwatchError('invalid_input', `Toolwatch itself uses ${file}. Choose another file.`)
  }
}

export async function saveBackup(home: string, file: string): Promise<Output<'backup.create'>> {
  assertFreeToWrite(home, file)
  const draft = `${file}.${randomUUID()}.tmp`
  try {
    await snapshot(storeFile(home), draft)
    await rename(draft, file)
  } catch (error) {
    if (existsSync(draft)) await rm(draft)
    throw fileError(file, 'cannot be written', error)
  }
  return { file, bytes: (await stat(file)).size, note: NOTE }
}

export async function saveExport(
  home: string,
  deps: ExportDeps,
  file: string,
): Promise<Output<'backup.exportTo'>> {
  assertFreeToWrite(home, file)
  replaceFile(file, `${JSON.stringify(await exportSettings(deps), null, 2)}\n`)
  return { file }
}
