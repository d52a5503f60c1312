import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import type { Target } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { credentialsIn } from '../../../../../shared/targets/credentials.ts'
import { liftSecrets } from '../../../../../shared/targets/lift.ts'
import { referencesIn } from '../../../../../shared/targets/placeholders.ts'
import type { Keychain } from '../../../base/secrets/keychain.ts'
import { cutSchema, type Cut } from '../write/editor.ts'
import type { FileEdit } from './setups.ts'

/** `"API_KEY": "${KEY}"` names a secret and holds none. */
function withoutVariables(text: string, target: Target | undefined): string {
  const names = new Set(referencesIn(target).map((it) => it[1]))
  return text.replaceAll(
    /\$\{(?:env:)?(\w+)\}|\$(\w+)|(?<=["'])(\w+)(?=["'](?!\s*[:=]))/g,
    (whole, braced?: string, bare?: string, quoted?: string) =>
      names.has(braced ?? bare ?? quoted) ? '' : whole,
  )
}

/** Judges an entry's own text too: a secret may be in a comment, or under a key that we do not read. */
function holdsSecret(text: string, target: Target | undefined): boolean {
  const lifted = target ? [...liftSecrets(target).secrets.values()] : []
  if (lifted.some(({ secrecy }) => secrecy !== 'doubtful')) return true
  const literal = withoutVariables(text, target)
  const words = literal.match(/[\w+=-]{24,}/g) ?? []
  return [literal, ...words].some((part) => credentialsIn('', part).length > 0)
}

/**
 * Puts away the entries that leave a client's file. Only a machine with no keychain keeps them in
 * the data folder, and only if no credential shows in them. The account names no Tenant, because a
 * set-up outlives a restore.
 */
export async function keepCuts(
  keychain: Keychain,
  cuts: Cut[],
  targets: Map<string, Target | undefined>,
): Promise<FileEdit['kept']> {
  if (cuts.length === 0) return { cuts }
  const account = `client-setup/${randomUUID()}`
  try {
    await keychain.set(account, JSON.stringify(cuts))
    return { account }
  } catch (error) {
    if (!(error instanceof ToolwatchError)) throw error
    const secret = cuts.find(({ name, text }) => holdsSecret(text, targets.get(name)))
    if (!secret) return { cuts }
    throw new ToolwatchError(
      error.code,
      `The entry "${secret.name}" holds a secret, and there is no keychain to keep it in for an undo. Unlock the keychain, or take that entry out by hand.`,
      { cause: error },
    )
  }
}

/** Undefined when the keychain has lost them. */
export async function readCuts(keychain: Keychain, { kept }: FileEdit): Promise<Cut[] | undefined> {
  if ('cuts' in kept) return kept.cuts
  const json = await keychain.get(kept.account)
  return json === undefined ? undefined : z.array(cutSchema).parse(JSON.parse(json))
}

export async function dropCuts(
  keychain: Keychain,
  kept: FileEdit['kept'] | undefined,
): Promise<void> {
  if (kept && 'account' in kept) await keychain.delete(kept.account)
}
