import { randomUUID } from 'node:crypto'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import type { Instant } from '../../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { durably } from '../../../base/store/open.ts'
import type { Cut, Scaffold } from '../write/editor.ts'
import type { ConnectDeps } from './deps.ts'
import { holdsSecret } from './holds-secret.ts'

/** The entries that were taken out of a file: in the keychain, or here if they hold no secret. */
export type KeptCuts = { account: string } | { cuts: Cut[] }

export interface Setup {
  file: string
  http: boolean
  at: Instant
  agentId: string
  /** False for an Agent that the user had made, which outlives the set-up. */
  madeAgent: boolean
  madeFile: boolean
  scaffold: Scaffold
  kept: KeptCuts
}

/* oxlint-disable typescript/no-unsafe-type-assertion -- This file alone writes what it reads. */

export function setupOf({ db }: ConnectDeps, client: ClientId): Setup | undefined {
  const json = db
    .prepare<[string], string>('SELECT json FROM client_setups WHERE client = ?')
    .pluck()
    .get(client)
  return json === undefined ? undefined : (JSON.parse(json) as Setup)
}

export function recordSetup({ db, events }: ConnectDeps, client: ClientId, setup?: Setup): void {
  durably(db, () => {
    db.prepare('DELETE FROM client_setups WHERE client = ?').run(client)
    if (!setup) return
    db.prepare('INSERT INTO client_setups VALUES (?, ?)').run(client, JSON.stringify(setup))
  })
  events.changed('agents')
}

/**
 * Only a machine with no keychain keeps cuts in the database, and only if no secret shows in them.
 * The account names no Tenant, because a set-up outlives a restore.
 */
export async function keepCuts(
  deps: ConnectDeps,
  cuts: Cut[],
  targets: Map<string, Target | undefined>,
): Promise<KeptCuts> {
  if (cuts.length === 0) return { cuts }
  const account = `client-setup/${randomUUID()}`
  try {
    await deps.keychain.set(account, JSON.stringify(cuts))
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
export async function readCuts(deps: ConnectDeps, kept: KeptCuts): Promise<Cut[] | undefined> {
  if ('cuts' in kept) return kept.cuts
  const json = await deps.keychain.get(kept.account)
  return json === undefined ? undefined : (JSON.parse(json) as Cut[])
}

export async function dropCuts(deps: ConnectDeps, kept: KeptCuts | undefined): Promise<void> {
  if (kept && 'account' in kept) await deps.keychain.delete(kept.account)
}
