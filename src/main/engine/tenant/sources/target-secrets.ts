import type { Target } from '../../../../shared/contract/target.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { liftSecrets } from '../../../../shared/targets/lift.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import { secretNamesIn } from '../../upstream/targets/fields.ts'
import { fillTarget } from '../../upstream/targets/fill.ts'
import { CheckFailure, type Environment } from '../../upstream/types.ts'

interface TargetSecretsDeps {
  secrets: Secrets
  masker: Masker
  env: Environment
  shellEnv: () => Promise<Environment>
}

/** Moves a Connection's secrets between its target and the keychain. */
export class TargetSecrets {
  readonly #deps: TargetSecretsDeps

  constructor(deps: TargetSecretsDeps) {
    this.#deps = deps
  }

  /** Moves a target's new secrets to the keychain, beside the old ones, and gives its stored form. */
  async seal(owner: string, target: Target): Promise<Target> {
    const names = this.#deps.secrets.names(owner)
    const unknown = secretNamesIn(target).find((name) => !names.includes(name))
    if (unknown !== undefined) {
      throw new ToolwatchError(
        'invalid_input',
        `‹${unknown}› stands for a secret that this Connection does not have. Enter the secret itself.`,
      )
    }
    const lifted = liftSecrets(target, names)
    for (const [name, { value }] of lifted.secrets) await this.#deps.secrets.set(owner, name, value)
    return lifted.target
  }

  /** The stored secrets that can be read now, by name. They are for comparing, never for showing. */
  async values(owner: string, target: Target): Promise<Map<string, string>> {
    const values = new Map<string, string>()
    for (const name of secretNamesIn(target)) {
      const value = await this.#deps.secrets.get(owner, name).catch(() => undefined)
      if (value !== undefined) values.set(name, value)
    }
    return values
  }

  /** Throws a `CheckFailure` for an unset variable, a missing entry or a locked keychain. */
  fill(owner: string, target: Target): Promise<Target> {
    const { env, shellEnv, masker } = this.#deps
    return fillTarget(target, {
      env,
      shellEnv,
      stored: (name) =>
        this.#deps.secrets.get(owner, name).catch((error: unknown) => {
          const nextStep = 'Unlock the keychain, then check again.'
          throw new CheckFailure({ stage: 'auth', message: messageOf(error), next_step: nextStep })
        }),
      learn: (secret, isCredential) => masker.learn(owner, secret, isCredential),
    })
  }
}
