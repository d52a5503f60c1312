import type { JsonObject } from '../../../../../mcp/json.ts'

/** Text that was taken out of a file, and where it stood. */
export interface Cut {
  name: string
  text: string
  /** What followed it; null for our own entry. */
  next: string | null
  /** How many comments, or comment and blank lines, lay between it and `next`. */
  gap: number
}

/** What adding our entry did besides, so that removing it can take that back too. */
export interface Scaffold {
  /** Whether the file had no settings at all, and how much text was appended to give it some. */
  appended?: string
  /** The blank inside of each object that was empty, outermost first; null if it was not. */
  blanks?: (string | null)[]
  madeRoot?: boolean
}

/**
 * Changes a config's text in place, leaving every other byte alone. Our entry is added last
 * before anything is cut, and removed after everything is back, so each step has an exact inverse.
 */
export interface Editor {
  add(text: string, root: string, entry: JsonObject): { text: string; scaffold: Scaffold }
  remove(text: string, root: string, scaffold: Scaffold): string
  /** The cuts come in the order made, and go back in reverse. */
  cut(text: string, root: string, names: ReadonlySet<string>): { text: string; cuts: Cut[] }
  putBack(text: string, root: string, cut: Cut): string
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end)
}
