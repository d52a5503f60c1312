import type { Target } from '../../../shared/contract/target.ts'
import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import type { Core } from '../core.ts'
import { durably } from '../store/open.ts'
import { CheckFailure } from '../upstream/types.ts'
import { secretNamesIn } from './fields.ts'
import { fillTarget } from './fill.ts'
import { liftSecrets } from './lift.ts'

/**
 * Named values in the keychain, per owner (usually a Source's id). SQLite lists the names, so the
 * keychain is touched only by those who have secrets.
 */
export class Secrets {
  readonly #core: Core

  constructor(core: Core) {
    this.#core = core
  }

  names(owner: string): string[] {
    return this.#core.db
      .prepare<[string], string>('SELECT name FROM secret_names WHERE owner = ?')
      .pluck()
      .all(owner)
  }

  async get(owner: string, name: string): Promise<string | undefined> {
    if (!this.names(owner).includes(name)) return undefined
    return this.#core.keychain.get(this.#account(owner, name))
  }

  /** Tell `core.masker.learn` too, when the value is or holds a credential. */
  async set(owner: string, name: string, value: string): Promise<void> {
    const { db, keychain } = this.#core
    await keychain.set(this.#account(owner, name), value)
    durably(db, () =>
      db.prepare('INSERT OR IGNORE INTO secret_names VALUES (?, ?)').run(owner, name),
    )
  }

  async delete(owner: string, names: readonly string[] = this.names(owner)): Promise<void> {
    const { db, keychain } = this.#core
    for (const name of names) {
      await keychain.delete(this.#account(owner, name))
      db.prepare('DELETE FROM secret_names WHERE owner = ? AND name = ?').run(owner, name)
    }
  }

  /** Moves a target's new secrets to the keychain, beside the old ones, and gives its stored form. */
  async seal(owner: string, target: Target): Promise<Target> {
    const names = this.names(owner)
    const unknown = secretNamesIn(target).find((name) => !names.includes(name))
    if (unknown !== undefined) {
      throw new ToolwatchError(
        'invalid_input',
        `‹${unknown}› stands for a secret that this Connection does not have. Enter the secret itself.`,
      )
    }
    const lifted = liftSecrets(target, names)
    for (const [name, value] of lifted.secrets) await this.set(owner, name, value)
    return lifted.target
  }

  /** Throws a `CheckFailure` for an unset variable, a missing entry or a locked keychain. */
  fill(owner: string, target: Target): Promise<Target> {
    const { env, shellEnv, masker } = this.#core
    return fillTarget(target, {
      env,
      shellEnv,
      stored: (name) =>
        this.get(owner, name).catch((error: unknown) => {
          const nextStep = 'Unlock the keychain, then check again.'
          throw new CheckFailure({ stage: 'auth', message: messageOf(error), next_step: nextStep })
        }),
      learn: (secret, isCredential) => masker.learn(owner, secret, isCredential),
    })
  }

  #account(owner: string, name: string): string {
    return `${this.#core.tenantId}/${owner}/${name}`
  }
}
