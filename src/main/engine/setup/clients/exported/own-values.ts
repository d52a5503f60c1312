// An export has a variable in the place of each secret. Where a Connection here has a value in that
// place, it is this user's own, and stays for as long as it goes to the same origin or command.
import type { HttpTarget, StdioTarget, Target } from '../../../../../shared/contract/target.ts'
import { type Field, fieldsIn, rewriteFields } from '../../../../../shared/targets/fields.ts'
import {
  PLACEHOLDER,
  REFERENCE,
  referencesIn,
  secretNamesIn,
} from '../../../../../shared/targets/placeholders.ts'
import { sameServer } from '../../../upstream/targets/rules.ts'
import type { UserHome } from './home.ts'
import { inputsIn, isInput } from './inputs.ts'

/** What to save for a text of the file, if the stored text is what it describes. */
type Keep = (wanted: string, stored: string | undefined) => string | undefined

const GAP = '\0'

function piecesOf(text: string): string[] {
  return text
    .replaceAll(REFERENCE, (whole, name: string) => (isInput(name) ? GAP : whole))
    .split(GAP)
}

/** Whether the text is these pieces, with something between each two. */
function fits([first = '', ...rest]: string[], text: string): boolean {
  const last = rest.pop()
  if (last === undefined) return text === first
  let end = first.length
  for (const piece of rest) {
    const at = text.indexOf(piece, end + 1)
    if (at === -1) return false
    end = at + piece.length
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length > end
}

/** A command's secrets are bound to all of it, so either every value is kept or none. */
function ofCommand(wanted: StdioTarget, stored: StdioTarget, keep: Keep): Target | undefined {
  const names = Object.keys(wanted.env)
  const textsOf = ({ command, cwd = '', args, env }: StdioTarget): (string | undefined)[] => [
    command,
    cwd,
    ...args,
    ...names.map((name) => (Object.hasOwn(env, name) ? env[name] : undefined)),
  ]
  if (wanted.args.length !== stored.args.length) return undefined
  if (names.length !== Object.keys(stored.env).length) return undefined
  const theirs = textsOf(stored)
  const kept = textsOf(wanted).map((text = '', at) => keep(text, theirs[at]))
  if (!kept.every((text) => text !== undefined)) return undefined
  const [command = '', cwd, ...rest] = kept
  const args = rest.splice(0, wanted.args.length)
  const env = Object.fromEntries(names.map((name, at) => [name, rest[at] ?? '']))
  return { ...wanted, command, args, env, ...(cwd && { cwd }) }
}

function placeOf({ kind, name }: Field): string {
  return `${kind} ${kind === 'header' ? name.toLowerCase() : name}`
}

/** A secret for a URL is bound to the origin and to its place in the request. */
function ofUrl(wanted: HttpTarget, stored: HttpTarget, keep: Keep): Target | undefined {
  const auth = stored.auth.mode === wanted.auth.mode ? stored.auth : { mode: 'none' as const }
  const places = Map.groupBy(fieldsIn({ ...stored, auth }), placeOf)
  const kept = rewriteFields(wanted, (text, field) => {
    const candidates = places.get(placeOf(field)) ?? []
    return keep(text, candidates.shift()?.text) ?? text
  })
  const url = keep(wanted.url, stored.url)
  const whole = { ...kept, ...(url !== undefined && { url }) }
  return sameServer(stored, whole) ? whole : undefined
}

interface Comparing {
  home: UserHome
  /** The inputs for which a plain stored value is this user's answer. */
  asked: readonly string[]
  /** Reads a secret of the stored target. It is asked only when the file says more than a variable. */
  read: (name: string) => Promise<string | undefined>
}

/**
 * The file's target with the values that the stored one has for it, and `hidden` if any of those
 * is one that the file does not give. Undefined when the file's is another origin or command.
 */
export async function withOwnValues(
  wanted: Target,
  stored: Target,
  { home, asked, read }: Comparing,
): Promise<{ target: Target; hidden: boolean } | undefined> {
  const values = new Map<string, string | undefined>()
  const unread = new Set<string>()
  let hidden = false

  const keep: Keep = (text, theirs) => {
    if (theirs === undefined) return undefined
    if (text === theirs) return theirs
    const isPlain = secretNamesIn(theirs).length + referencesIn(theirs).length === 0
    if (isPlain && inputsIn(text).some((variable) => !asked.includes(variable))) return undefined
    const pieces = piecesOf(text).map((piece) => home.portable(piece))
    const opened = theirs.replaceAll(
      PLACEHOLDER,
      (whole, name: string) => values.get(name) ?? whole,
    )
    if (![theirs, opened].some((it) => fits(pieces, home.portable(it)))) {
      for (const name of secretNamesIn(theirs)) if (!values.has(name)) unread.add(name)
      return undefined
    }
    hidden ||= pieces.length > 1 && piecesOf(theirs).length === 1
    const isPlainNow = pieces.length === 1 && wanted.plain_values?.some((it) => text.includes(it))
    return isPlainNow && opened !== theirs ? text : theirs
  }

  function merged(): Target | undefined {
    if (wanted.type === 'stdio') {
      return stored.type === 'stdio' ? ofCommand(wanted, stored, keep) : undefined
    }
    return stored.type === 'http' ? ofUrl(wanted, stored, keep) : undefined
  }

  let target = merged()
  if (unread.size > 0) {
    for (const name of unread) values.set(name, await read(name))
    target = merged()
  }
  return target && { target, hidden }
}
