import type { Effect, Evidence } from '../contract/effect.ts'

export type Action = Effect['action']

/** What a word or a statement does. `reversible` is set when it differs from the action's usual. */
export interface Meaning {
  action: Action
  reversible?: boolean
}

export interface Clue extends Meaning {
  evidence: Evidence
}

/** `unknown` outranks `read`: something not understood must never pass as harmless. */
export const BY_GRAVITY: Action[] = [
  'read',
  'unknown',
  'create',
  'update',
  'execute',
  'send',
  'delete',
]

function gravity({ action, reversible }: Meaning): number {
  return BY_GRAVITY.indexOf(action) * 3 + (reversible === undefined ? 1 : reversible ? 0 : 2)
}

export function gravest<Item extends Meaning>(items: (Item | undefined)[]): Item | undefined {
  let found: Item | undefined
  for (const item of items) {
    if (item && (!found || gravity(item) > gravity(found))) found = item
  }
  return found
}

export const DOES: Record<Action, string> = {
  read: 'reads',
  create: 'creates',
  update: 'updates',
  delete: 'deletes',
  execute: 'executes',
  send: 'sends',
  unknown: 'is not understood',
}

/** The lower-case words of a name in any case style, or of prose. */
export function wordsOf(text: string): string[] {
  return text
    .replaceAll(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$& ')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean)
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}
