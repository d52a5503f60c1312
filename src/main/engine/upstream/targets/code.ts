import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { foldersAbove, isTooWide } from '../../base/folders.ts'

const PROJECT_FILES = ['package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', 'deno.json']

export const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll)$/i

/** The nearest package that holds a file. The home folder is none. */
export function packageOf(file: string): string | undefined {
  return foldersAbove(file).find(
    (at) => !isTooWide(at) && PROJECT_FILES.some((name) => existsSync(join(at, name))),
  )
}
