import { MASK } from '../../../../../shared/payload.ts'
import { credentialsIn } from '../../../../../shared/targets/credentials.ts'
import { snakeCase } from '../../../tenant/naming/snake-case.ts'
import { freeName, type Span, spansOf } from './spans.ts'

/** In a Tool's arguments these mean other things than in a command's. */
const EVERYDAY_KEY = /^(?:\w+_)?(?:keys?|pat|sig|signature|pass|auth|cursor)$/
const TELLING_KEY = /(?:api|access|secret|private|license)_key$/

/** The credentials in a value of a payload. */
export function credentialsAt(key: string, text: string): string[] {
  const name = snakeCase(key)
  const isEveryday = EVERYDAY_KEY.test(name) && !TELLING_KEY.test(name)
  return credentialsIn(isEveryday ? 'id' : key, text).filter((it) => !it.includes(MASK))
}

/** The variables that stand for a test's secrets. */
export class Variables {
  /** By what it stands for. */
  readonly #names = new Map<string, string>()
  readonly #inClear = new Map<string, string>()

  get names(): string[] {
    return [...this.#names.values()]
  }

  /** `env:NAME` for a secret, the same each time for the same `identity`. */
  nameFor(identity: string, label: string): string {
    const wanted = snakeCase(label).toUpperCase()
    const name =
      this.#names.get(identity) ??
      freeName(/^[A-Z]/.test(wanted) ? wanted : `SECRET${wanted}`, new Set(this.names))
    this.#names.set(identity, name)
    return `env:${name}`
  }

  /** The secrets of a text that was sent: those that were masked, and those that look like one. */
  sent(key: string, text: string): Span[] {
    for (const secret of credentialsAt(key, text)) {
      const label = secret === text ? key : `${key}_secret`
      this.#inClear.set(secret, this.nameFor(`clear ${secret}`, label))
    }
    const masks = spansOf(MASK, text, '').map((span, nth) => ({
      ...span,
      name: this.nameFor(`masked ${key} ${nth}`, text === MASK ? key : `${key}_secret`),
    }))
    return [...this.known(text), ...masks]
  }

  /** The secrets that were sent so far, wherever they stand in a text. */
  known(text: string): Span[] {
    return [...this.#inClear]
      .filter(([secret]) => secret.length >= 4 || secret === text)
      .toSorted(([a], [b]) => b.length - a.length)
      .flatMap(([secret, name]) => spansOf(secret, text, name))
  }
}
