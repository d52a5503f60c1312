import { existsSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, isAbsolute, sep } from 'node:path'

/** In the data folder: `${tmp}` of a test that is open in the Playground. */
export const TEST_FILES_FOLDER = 'playground-tmp'

/** Whether it is the folder itself, or lies under it. */
export function isInside(path: string, folder: string): boolean {
  return isAbsolute(path) && (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep)
}

/** Whether it is the home folder, or one above that. */
export function isTooWide(folder: string): boolean {
  const home = homedir()
  return isInside(home, folder) || (existsSync(home) && isInside(realpathSync(home), folder))
}

/** The folders that hold a path, nearest first, without the root. */
export function foldersAbove(path: string): string[] {
  const above: string[] = []
  for (let at = dirname(path); at !== dirname(at); at = dirname(at)) above.push(at)
  return above
}
