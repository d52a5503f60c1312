import { LRUCache } from 'lru-cache'
import { fieldsIn } from '../../../../shared/targets/fields.ts'
import { Masker } from '../../base/secrets/masker.ts'
import { secretsOfField } from '../../upstream/targets/fill.ts'
import type { ClientSetting } from '../../upstream/targets/following.ts'

type Learn = (secret: string, isCredential: boolean) => void

/** How the engine's masker is told of what a client passed on, and of what a Connection refers to. */
interface Remembered {
  passed: Learn
  referenced: Learn
}

const OWNER = 'clients'
const REFERRER = 'client references'
/** Each one that the engine's masker knows slows every Call a little. */
const MOST_REMEMBERED = 128
/** A shorter value may well be an ordinary word under an alarming name. */
const SHORTEST_REMEMBERED = 12
/** Folders, though their names are also those of a password. */
const FOLDER_VARIABLE = /^(?:OLD)?PWD$/

/** Masks what one process says: of the secrets that the engine knows, then of those from its client. */
export class ProcessMasker {
  readonly #engine: Masker
  readonly #remembered: Remembered
  #own: Masker | undefined

  constructor(engine: Masker, remembered: Remembered) {
    this.#engine = engine
    this.#remembered = remembered
  }

  readonly learn = (secret: string, isCredential: boolean): void => {
    this.#own ??= new Masker()
    this.#own.learn(OWNER, secret, isCredential)
    if (isCredential && secret.length >= SHORTEST_REMEMBERED) this.#remembered.passed(secret, true)
  }

  /** A secret that the Connection refers to is masked in Calls however short it is. */
  readonly learnReferenced: Learn = (secret, isCredential) => {
    this.#remembered.referenced(secret, isCredential)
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
 * recognised credentials, and the latest secrets that Connections refer to, are masked in Calls
 * too, but stop none: they belong to no Source.
 */
export class ClientSecrets {
  readonly #masker: Masker
  readonly #remembered: Remembered

  constructor(masker: Masker) {
    this.#masker = masker
    // Kept apart, so that a crowded environment cannot push out what a Connection refers to.
    this.#remembered = { passed: latestOf(masker, OWNER), referenced: latestOf(masker, REFERRER) }
  }

  forProcess(): ProcessMasker {
    return new ProcessMasker(this.#masker, this.#remembered)
  }
}

/** Gives a function that teaches the masker a secret, and has it forget the oldest of too many. */
function latestOf(masker: Masker, owner: string): Learn {
  const latest = new LRUCache<string, boolean>({
    max: MOST_REMEMBERED,
    noDisposeOnSet: true,
    dispose: (_, secret) => masker.forget(owner, secret),
  })
  return (secret, isCredential) => {
    const wasCredential = latest.get(secret)
    if (wasCredential || wasCredential === isCredential) return
    latest.set(secret, isCredential)
    masker.learn(owner, secret, isCredential)
    masker.disown(owner)
  }
}
