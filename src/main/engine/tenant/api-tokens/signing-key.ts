import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { replaceOwnerOnlyFile } from '../../base/store/files.ts'

const KEY_BYTES = 32

/** A file of its own: it works with no keychain, and no backup or restore carries it. */
function keyFile(home: string): string {
  return join(home, 'api.key')
}

/** Ends every API token and cursor that was made before. */
export function replaceSigningKey(home: string): Uint8Array {
  const key = randomBytes(KEY_BYTES)
  replaceOwnerOnlyFile(keyFile(home), key)
  return key
}

/** Signs the catalog API's tokens and cursors. It is made on first use. */
export function signingKey(home: string): Uint8Array {
  const stored = existsSync(keyFile(home)) ? readFileSync(keyFile(home)) : undefined
  return stored?.length === KEY_BYTES ? stored : replaceSigningKey(home)
}
