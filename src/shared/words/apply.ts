import type { Change, Kept, MissingValue } from '../contract/apply.ts'
import type { Auth, Target } from '../contract/target.ts'
import { revealed } from '../invisible.ts'
import { sandboxWords } from '../targets/sandbox.ts'
import { commandLine, counted, formatCount, listed } from '../text.ts'

export const CHANGE_ACTION: Record<Change['action'], string> = {
  add: 'Add',
  update: 'Change',
  remove: 'Remove',
}

export const CHANGE_KIND: Record<Change['kind'], string> = {
  connection: 'Connection',
  agent: 'Agent',
  rule: 'rule',
}

export const NOTHING_TO_APPLY = 'Everything in the file is here already.'

/** A file chooses this text, and a line break in it could pass for another line of the preview. */
export function oneLine(text: string): string {
  return revealed(text).replaceAll(/[\n\r]/g, (end) => JSON.stringify(end).slice(1, -1))
}

function credentialLines(auth: Auth): string[] {
  if (auth.mode === 'none') return []
  if (auth.mode === 'bearer') return [`with the bearer token ${auth.token}`]
  if (auth.mode === 'api_key') return [`with ${auth.header}: ${auth.key}`]
  const { mode: _, ...parts } = auth
  return [
    `with OAuth: ${Object.entries(parts)
      .map((part) => part.join(' '))
      .join(', ')}`,
  ]
}

/** All that a Connection runs or reaches, uncut. The first line is its command or URL. */
export function targetLines(target: Target): string[] {
  const lines =
    target.type === 'stdio'
      ? [
          commandLine(target.command, target.args),
          `in ${target.cwd ?? 'its client’s folder'}`,
          ...Object.entries(target.env).map((pair) => `with ${commandLine(pair.join('='), [])}`),
          target.sandbox
            ? commandLine('confined:', sandboxWords(target.sandbox))
            : 'with no sandbox',
        ]
      : [
          target.url,
          ...credentialLines(target.auth),
          ...Object.entries(target.headers).map((header) => `with ${header.join(': ')}`),
          ...(target.ca_file ? [`trusting ${target.ca_file}`] : []),
          ...(target.allow_private_network ? ['on a private network too'] : []),
        ]
  return lines.map(oneLine)
}

export function hasCommands(changes: Change[]): boolean {
  return changes.some(({ target }) => target?.type === 'stdio')
}

export function newAgents(changes: Change[]): string[] {
  return changes.flatMap(({ kind, action, name }) =>
    kind === 'agent' && action === 'add' ? [name] : [],
  )
}

/** "3 changes: 2 to add and 1 to remove". */
export function changeCounts(changes: Change[]): string {
  const parts = Object.entries(CHANGE_ACTION).flatMap(([action, verb]) => {
    const { length } = changes.filter((change) => change.action === action)
    return length > 0 ? [`${formatCount(length)} to ${verb.toLowerCase()}`] : []
  })
  return `${counted(changes.length, 'change')}: ${listed(parts)}`
}

export function keptLine({ kind, name, reason }: Kept): string {
  const why = reason === 'connected' ? ' (its client is connected, so it is never removed)' : ''
  return oneLine(`${CHANGE_KIND[kind]} ${name}${why}`)
}

/** What is missing, without its Connection's name. */
export function missingLine({ place, variable }: MissingValue): string {
  if (place === null) return `the variable ${variable}`
  return oneLine(variable === null ? place : `${place} (or the variable ${variable})`)
}
