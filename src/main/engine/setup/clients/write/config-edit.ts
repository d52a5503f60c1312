import { isDeepStrictEqual } from 'node:util'
import { stringify } from 'smol-toml'
import { isJsonObject, objectOf, type JsonObject } from '../../../../../mcp/json.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { OWN_ENTRY } from '../known/clients.ts'
import { parseConfig, type Format } from '../read/config-text.ts'
import type { Cut, Editor, Scaffold } from './editor.ts'
import { jsonEditor } from './json-editor.ts'
import { tomlEditor } from './toml-editor.ts'

const EDITORS: Record<Format, Editor> = { json: jsonEditor, toml: tomlEditor }

export interface ConfigShape {
  format: Format
  /** The key that holds the servers. */
  root: string
}

/** All that is needed to take a change back. */
export interface ConfigChange {
  scaffold: Scaffold
  cuts: Cut[]
}

function contentOf(text: string, shape: ConfigShape): { servers: JsonObject; rest: JsonObject } {
  // Cloned, so that objects compare equal whatever prototype the parser gave them.
  const { [shape.root]: servers, ...rest } = structuredClone(parseConfig(text, shape.format))
  return { servers: isJsonObject(servers) ? servers : {}, rest }
}

function without(servers: JsonObject, names: ReadonlySet<string>): JsonObject {
  return Object.fromEntries(Object.entries(servers).filter(([name]) => !names.has(name)))
}

export function unsafeToChange(key: string): ToolwatchError {
  return new ToolwatchError(
    'invalid_input',
    `"${key}" is written in a form that Toolwatch cannot change safely. Use --print and change the file by hand.`,
  )
}

/** The last guard of a user's file: the new text must read as the old one, but for `names`. */
function requireOnly(names: Set<string>, old: string, next: string, shape: ConfigShape): void {
  const [before, after] = [old, next].map((text) => {
    try {
      const { servers, rest } = contentOf(text, shape)
      return [without(servers, names), rest]
    } catch {
      return undefined
    }
  })
  if (!after || !isDeepStrictEqual(before, after)) throw unsafeToChange(shape.root)
}

/** Adds our entry and takes `leaving` out, with any older entry that has our name. */
export function writeEntry(
  original: string,
  shape: ConfigShape,
  entry: JsonObject,
  leaving: string[],
): { text: string; change: ConfigChange } {
  const editor = EDITORS[shape.format]
  const names = new Set([...leaving, OWN_ENTRY])
  const { text: grown, scaffold } = editor.add(original, shape.root, OWN_ENTRY, entry)
  const { text, cuts } = editor.cut(grown, shape.root, names)
  requireOnly(names, original, text, shape)
  return { text, change: { scaffold, cuts } }
}

/** The inverse of `writeEntry`. An entry that the user has since written anew is left as it is. */
export function takeBack(
  current: string,
  shape: ConfigShape,
  change: ConfigChange,
): { text: string; restored: string[] } {
  const editor = EDITORS[shape.format]
  const { servers } = contentOf(current, shape)
  const cuts = change.cuts.filter(({ name }) => name === OWN_ENTRY || !Object.hasOwn(servers, name))
  const stillOurs = Object.hasOwn(servers, OWN_ENTRY)
  // Entries go back relative to ours, so one that the user deleted is put in for the while.
  const start = stillOurs
    ? { text: current, scaffold: change.scaffold }
    : editor.add(current, shape.root, OWN_ENTRY, { command: '' })
  const whole = cuts.reduceRight((text, cut) => editor.putBack(text, shape.root, cut), start.text)
  const text = editor.remove(whole, shape.root, OWN_ENTRY, start.scaffold)
  const restored = new Set(cuts.map(({ name }) => name).toReversed())
  requireOnly(new Set([...restored, OWN_ENTRY]), current, text, shape)
  return { text, restored: [...restored] }
}

/** An entry that was added under a name that no other had. */
export interface Addition {
  name: string
  scaffold: Scaffold
}

export function addEntries(
  original: string,
  shape: ConfigShape,
  entries: [name: string, entry: JsonObject][],
): { text: string; added: Addition[] } {
  const [first, ...others] = entries
  if (!first) return { text: original, added: [] }
  const editor = EDITORS[shape.format]
  // Two steps, however many entries there are: some clients' files hold megabytes.
  const grown = editor.add(original, shape.root, ...first)
  const { text, scaffold } =
    others.length > 0 ? editor.addMore(grown.text, shape.root, others) : grown
  const added = entries.map(([name], at) => ({
    name,
    scaffold: at === 0 ? grown.scaffold : scaffold,
  }))
  requireOnly(new Set(added.map((it) => it.name)), original, text, shape)
  return { text, added }
}

/** The inverse of `addEntries`. */
export function removeEntries(current: string, shape: ConfigShape, added: Addition[]): string {
  const text = added.reduceRight(
    (rest, { name, scaffold }) => EDITORS[shape.format].remove(rest, shape.root, name, scaffold),
    current,
  )
  if (text !== current) requireOnly(new Set(added.map((it) => it.name)), current, text, shape)
  return text
}

/** Entries as a whole config, to be merged by hand. */
export function snippetOf(format: Format, entries: [path: string[], entry: JsonObject][]): string {
  const config: JsonObject = Object.create(null)
  for (const [path, entry] of entries) {
    const holder = path
      .slice(0, -1)
      .reduce((at, key) => objectOf((at[key] ??= Object.create(null))), config)
    holder[String(path.at(-1))] = entry
  }
  if (entries.length === 0) return ''
  return format === 'toml' ? stringify(config) : `${JSON.stringify(config, null, 2)}\n`
}
