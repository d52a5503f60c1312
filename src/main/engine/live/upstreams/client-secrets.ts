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

/** Masks what one process says: of the secrets that it was started with, then of all others. */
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

  readonly mask = (text: string): string => this.#engine.mask(this.#own?.mask(text) ?? text)

  maskStart(text: string, length: number): string {
    // Far more, so that the first cut cannot split a secret that the second masker knows.
    return this.#engine.maskStart(this.#own?.maskStart(text, 16 * length) ?? text, length)
  }

  maskCredentials(json: string): string {
    return this.#engine.maskCredentials(this.#own?.maskCredentials(json) ?? json)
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
