import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { turns } from '../pacing.ts'

export interface Keychain {
  get(account: string): Promise<string | undefined>
  set(account: string, value: string): Promise<void>
  delete(account: string): Promise<void>
  /** Ends a request that waits for the user, so that the process can exit. */
  abandon?(): void
}

const SERVICE = 'toolwatch'

/** Windows holds 2,560 bytes per credential, less than some OAuth tokens. */
const WINDOWS_ENTRY_BYTES = 2560

/** Loaded on first use, so that a machine without libsecret can run everything else. */
async function withKeytar<Result>(
  use: (keytar: typeof import('keytar')) => Promise<Result>,
): Promise<Result> {
  try {
    return await use((await import('keytar')).default)
  } catch (error) {
    throw new ToolwatchError(
      'keychain_unavailable',
      `The OS keychain is not available (${messageOf(error).split('\n')[0]}), and secrets are never stored as plain text. Unlock the keychain, or keep the secret in an environment variable: --bearer-env, --api-key-env or --env-from on the command line, or \${env:NAME} in any field.`,
      { cause: error },
    )
  }
}

export function osKeychain(): Keychain {
  const keychain: Keychain = {
    get: (account) =>
      withKeytar(async (keytar) => (await keytar.getPassword(SERVICE, account)) ?? undefined),
    set: (account, value) => withKeytar((keytar) => keytar.setPassword(SERVICE, account, value)),
    async delete(account) {
      await withKeytar((keytar) => keytar.deletePassword(SERVICE, account))
    },
  }
  return oneAtATime(
    process.platform === 'win32' ? inParts(keychain, WINDOWS_ENTRY_BYTES) : keychain,
  )
}

/**
 * A request that waits for the user to unlock holds one of Node's four worker threads, which DNS
 * and files need too. Turns also keep the parts of a long value from being read half written.
 */
export function oneAtATime(keychain: Keychain): Keychain {
  const inTurn = turns()
  return {
    get: (account) => inTurn(() => keychain.get(account)),
    set: (account, value) => inTurn(() => keychain.set(account, value)),
    delete: (account) => inTurn(() => keychain.delete(account)),
  }
}

/** Spreads a long value over several entries. Each starts with `+` if another follows, else `.`. */
export function inParts(keychain: Keychain, entryBytes: number): Keychain {
  const partLength = Math.floor((entryBytes - 1) / 4)
  const entry = (account: string, part: number): string => `${account}#${part}`

  async function deleteFrom(account: string, part: number): Promise<void> {
    if ((await keychain.get(entry(account, part))) === undefined) return
    await deleteFrom(account, part + 1)
    await keychain.delete(entry(account, part))
  }

  async function readFrom(account: string, part: number): Promise<string | undefined> {
    const text = await keychain.get(entry(account, part))
    if (!text?.startsWith('+')) return text?.slice(1)
    const rest = await readFrom(account, part + 1)
    return rest === undefined ? undefined : text.slice(1) + rest
  }

  return {
    get: (account) => readFrom(account, 0),
    async set(account, value) {
      const parts = value.match(new RegExp(`.{1,${partLength}}`, 'gsu')) ?? ['']
      await Promise.all(
        parts.map((text, part) =>
          keychain.set(entry(account, part), (part + 1 < parts.length ? '+' : '.') + text),
        ),
      )
      await deleteFrom(account, parts.length)
    },
    delete: (account) => deleteFrom(account, 0),
  }
}
