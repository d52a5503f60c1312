import { chmod, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'

async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700)
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(folder, entry.name))
  }
}

/** For a folder whose command has ended. It may hold read-only ones, as Go's module cache does. */
export async function removeTree(folder: string): Promise<void> {
  await unlock(folder)
  await rm(folder, { recursive: true })
}
