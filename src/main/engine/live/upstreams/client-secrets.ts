import { LRUCache } from 'lru-cache'
import { fieldsIn } from '../../../../shared/targets/fields.ts'
import { Masker } from '../../base/secrets/masker.ts'
import { secretsOfField } from '../../upstream/targets/fill.ts'
import type { ClientSetting } from '../../upstream/targets/following.ts'

const OWNER = 'clients'
/** Each one that the engine's masker knows slows every Call a little. */
const MOST_REMEMBERED = 128
/** A shorter value may well be an ordinary word under an alarming name. */
const SHORTEST_REMEMBERED = 12
/** Folders, though their names are also those of a password. */
const FOLDER_VARIABLE = /^(?:OLD)?PWD$/

/** Masks what one process says: of the secrets that the engine knows, then of those from its client. */
export class ProcessMasker {
  readonly #engine: Masker
  readonly #remember: (secret: string) => void
  #own: Masker | undefined

  constructor(engine: Masker, remember: (secret: string) => void) {
    this.#engine = engine
    this.#remember = remember
  }

  readonly learn = (secret: string, isCredential: boolean): void => {
    this.#own ??= new Masker()
    this.#own.learn(OWNER, secret, isCredential)
    if (isCredential && secret.length >= SHORTEST_REMEMBERED) this.#remember(secret)
  }

  learnFrom(command: string, { env, args }: ClientSetting): void {
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined || FOLDER_VARIABLE.test(name) ? [] : [[name, value] as const],
    )
    const given = { command, args: [...args], env: Object.fromEntries(variables) }
    for (const field of fieldsIn({ type: 'stdio', ...given }).slice(1)) {
      for (const { secret, isCredential } of secretsOfField(field.text, field)) {
        this.learn(secret, isCredential)
      }
    }
  }

  readonly mask = (text: string): string => this.maskStart(text, text.length)

  maskStart(text: string, length: number): string {
    if (!this.#own) return this.#engine.maskStart(text, length)
    // The first cut is far beyond the second, so that it splits no secret that is shown.
    const start = this.#engine.maskStart(text, Math.min(text.length, 16 * length))
    return this.#own.maskStart(start, length < text.length ? length : start.length)
  }

  maskCredentials(json: string): string {
    const masked = this.#engine.maskCredentials(json)
    return this.#own?.maskCredentials(masked) ?? masked
  }
}

/**
 * The secrets among the variables and arguments that clients pass on. A client passes its whole
 * environment, so a doubtful value is masked only in what its own process says. The latest
 * recognised credentials are masked in Calls too, but stop none: they belong to no Source.
 */
export class ClientSecrets {
  readonly #masker: Masker
  readonly #remembered: LRUCache<string, true>

  constructor(masker: Masker) {
    this.#masker = masker
    this.#remembered = new LRUCache({
      max: MOST_REMEMBERED,
      dispose: (_, secret) => masker.forget(OWNER, secret),
    })
  }

  forProcess(): ProcessMasker {
    return new ProcessMasker(this.#masker, this.#remember)
  }

  readonly #remember = (secret: string): void => {
    if (this.#remembered.get(secret)) return
    this.#remembered.set(secret, true)
    this.#masker.learn(OWNER, secret, true)
    this.#masker.disown(OWNER)
  }
}
