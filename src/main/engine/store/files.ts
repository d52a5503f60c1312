import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'

export function makeOwnerOnlyFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  chmodSync(folder, 0o700)
}

/**
 * SQLite gives its side files the mode of the main one, so that one is created first. An existing
 * file is not opened: closing it would drop every lock that this process holds on it.
 */
export function makeOwnerOnlyFile(file: string): void {
  if (existsSync(file)) chmodSync(file, 0o600)
  else writeFileSync(file, '', { flag: 'a', mode: 0o600 })
}
