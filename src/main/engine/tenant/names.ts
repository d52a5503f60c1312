import { ToolwatchError } from '../../../shared/errors.ts'

interface Named {
  id: string
  name: string
}

/** Equal for two names that count as the same. */
export function folded(name: string): string {
  return name.normalize('NFC').toUpperCase().toLowerCase()
}

export function sameName(a: string, b: string): boolean {
  return folded(a) === folded(b)
}

export const byName: (a: Named, b: Named) => number = (a, b) => {
  const [first, second] = [a.name.toLowerCase(), b.name.toLowerCase()]
  return first === second ? 0 : first < second ? -1 : 1
}

/** An id wins over a name; among equal names, the first candidate. */
export function findNamed<Item extends Named>(
  candidates: readonly Item[],
  reference: string,
  noun: 'Source' | 'Agent',
): Item {
  const found =
    candidates.find(({ id }) => id === reference) ??
    candidates.find(({ name }) => sameName(name, reference.trim()))
  if (found) return found
  throw new ToolwatchError('not_found', `No ${noun} has the name or id "${reference}".`)
}

export function assertNameFree(others: readonly Named[], name: string, noun: string): void {
  const holder = others.find((other) => sameName(other.name, name))
  if (holder) {
    throw new ToolwatchError('name_taken', `The name "${holder.name}" is taken by another ${noun}.`)
  }
}
