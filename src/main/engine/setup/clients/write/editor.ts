import { z } from 'zod'
import type { JsonObject } from '../../../../../mcp/json.ts'

/** Text that was taken out of a file, and where it stood. */
export const cutSchema = z.object({
  name: z.string(),
  text: z.string(),
  /** What followed it; null for our own entry. */
  next: z.string().nullable(),
  /** How many comments, or comment and blank lines, lay between it and `next`. */
  gap: z.number(),
})
export type Cut = z.output<typeof cutSchema>

/** What adding our entry did besides, so that removing it can take that back too. */
export const scaffoldSchema = z.object({
  /** Whether the file had no settings at all, and how much text was appended to give it some. */
  appended: z.string().optional(),
  /** The blank inside of each object that was empty, outermost first; null if it was not. */
  blanks: z.array(z.string().nullable()).optional(),
  madeRoot: z.boolean().optional(),
})
export type Scaffold = z.output<typeof scaffoldSchema>

/**
 * Changes a config's text in place, leaving every other byte alone. Our entry is added last
 * before anything is cut, and removed after everything is back, so each step has an exact inverse.
 */
export interface Editor {
  add(
    text: string,
    root: string,
    name: string,
    entry: JsonObject,
  ): { text: string; scaffold: Scaffold }
  /** As `add` of each in turn, where there is an entry already. They all have the one scaffold. */
  addMore(
    text: string,
    root: string,
    entries: [string, JsonObject][],
  ): { text: string; scaffold: Scaffold }
  remove(text: string, root: string, name: string, scaffold: Scaffold): string
  /** The cuts come in the order made, and go back in reverse. */
  cut(text: string, root: string, names: ReadonlySet<string>): { text: string; cuts: Cut[] }
  putBack(text: string, root: string, cut: Cut): string
}

/** An entry, by the path to it, and what becomes of its text. Undefined removes it. */
export interface Rewrite {
  path: string[]
  rewrite: (entry: string) => string | undefined
}

/** Changes entries where they stand. An entry's text can be kept, and put back as it was. */
export interface EntryEditor {
  /** Reads the file once, however many entries change: some clients' files hold megabytes. */
  rewrite(text: string, rewrites: Rewrite[]): string
  read(entry: string, path: string[]): unknown
  /** Puts `fields` in the place of those that `goes` names. The others, and comments, stay. */
  replaceFields(
    entry: string,
    path: string[],
    goes: (field: string) => boolean,
    fields: JsonObject,
  ): string
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n'
}

export function splice(text: string, start: number, end: number, insert = ''): string {
  return text.slice(0, start) + insert + text.slice(end)
}
