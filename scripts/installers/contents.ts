import { copyFile, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'

const SHIPPED = [
  '/LICENSE',
  '/package.json',
  '/bin',
  ...['bridge', 'cli', 'example-server', 'main', 'preload', 'renderer', 'sandbox', 'schema'].map(
    (it) => `/dist/${it}`,
  ),
  '/resources/icon.png',
  '/resources/tray',
  ...['package.json', 'LICENSE', 'LICENSE.md', 'lib', 'prebuilds'].flatMap((part) => [
    `/node_modules/better-sqlite3/${part}`,
    `/node_modules/keytar/${part}`,
  ]),
]

/** `path` starts at the project's folder. The folders on the way to a shipped file are kept too. */
export function isLeftOut(path: string): boolean {
  return !SHIPPED.some((kept) => `${kept}/`.startsWith(`${path}/`) || path.startsWith(`${kept}/`))
}

/** Each native module comes with a binary for every system. `target` is like `linux-x64`. */
export async function dropForeignBinaries(appFolder: string, target: string): Promise<void> {
  for (const name of ['better-sqlite3', 'keytar']) {
    const folder = join(appFolder, 'node_modules', name, 'prebuilds')
    const foreign = (await readdir(folder)).filter((it) => it.replace('.node', '') !== target)
    for (const entry of foreign) await rm(join(folder, entry), { recursive: true })
  }
}

export function addLinuxCommand(runtimeFolder: string): Promise<void> {
  return copyFile('resources/linux/toolwatch', join(runtimeFolder, 'toolwatch'))
}
