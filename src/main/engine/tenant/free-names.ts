import { LIMITS } from '../../../shared/limits.ts'

/** Hands out names that nothing else has, ignoring case. */
export class FreeNames {
  readonly #taken: Set<string>
  readonly #lastNumber = new Map<string, number>()

  constructor(taken: string[]) {
    this.#taken = new Set(taken.map((name) => name.toLowerCase()))
  }

  /** `wanted`, else `wanted (hint)`, else `wanted 2` and so on. */
  take(wanted: string, hint?: string): string {
    const clean = wanted.replaceAll(/[\p{Cc}\p{Cs}]+/gu, ' ').trim() || 'server'
    const ending = (suffix: string): string =>
      Array.from(clean)
        .slice(0, LIMITS.nameCharacters - suffix.length)
        .join('') + suffix
    const isFree = (name: string): boolean => !this.#taken.has(name.toLowerCase())
    let name = [ending(''), ending(hint ? ` (${hint.slice(0, 40)})` : '')].find(isFree)
    while (name === undefined || !isFree(name)) {
      const number = (this.#lastNumber.get(clean) ?? 1) + 1
      this.#lastNumber.set(clean, number)
      name = ending(` ${number}`)
    }
    this.#taken.add(name.toLowerCase())
    return name
  }
}
