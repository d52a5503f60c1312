import { stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, isAbsolute, resolve } from 'node:path'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { isTooWide } from '../../base/folders.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { packageOf, SCRIPT } from '../../upstream/targets/code.ts'

/** Their value is the server's folder. Any other folder among the arguments may be its data. */
const FOLDER_OPTIONS = new Set(['--directory', '--project', '--prefix', '--cwd', '-C'])

async function isThere(path: string, kind: 'isFile' | 'isDirectory'): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.[kind]() ?? false
}

/**
 * The Connection's working folder. A command without one runs in the home folder, so then it is the
 * project of the script or the program that it names.
 */
export async function folderOf({ name, target }: SourceRecord): Promise<string> {
  if (target?.type !== 'stdio') {
    const message = `Toolwatch does not start "${name}", so it cannot restart it when files change.`
    throw new ToolwatchError('invalid_input', message)
  }
  const { command, args } = target
  const cwd = resolve(target.cwd ?? homedir())
  if (!isTooWide(cwd)) return cwd
  const found: (string | undefined)[] = []
  for (const [place, arg] of args.entries()) {
    const path = resolve(cwd, arg)
    if (FOLDER_OPTIONS.has(args[place - 1] ?? '') && (await isThere(path, 'isDirectory')))
      found.push(path)
    else if (SCRIPT.test(arg) && (await isThere(path, 'isFile')))
      found.push(packageOf(path) ?? dirname(path))
  }
  if (isAbsolute(command)) found.push(packageOf(command))
  const folder = found.find((it) => it !== undefined && !isTooWide(it))
  if (folder) return folder
  const message = `"${name}" has no folder of its own to watch. Set its working folder to where its code is.`
  throw new ToolwatchError('invalid_input', message)
}
