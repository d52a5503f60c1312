import { homedir } from 'node:os'
import { posix, resolve } from 'node:path'
import type { Sandbox } from '../../shared/contract/target.ts'
import {
  FOLDER,
  GRANT_KINDS,
  type GrantKind,
  GRANTS,
  NO_GRANTS,
  pathAfter,
} from '../../shared/targets/sandbox.ts'
import { wrongUsage } from '../argv.ts'
import type { TargetFlags } from './options.ts'

const OPTIONS = {
  read: ['allowRead', 'unsetRead'],
  write: ['allowWrite', 'unsetWrite'],
  host: ['allowHost', 'unsetHost'],
} as const

function grantOf(kind: GrantKind, text: string): string {
  // An unquoted ${folder} is emptied by the shell, and must not become the current folder.
  if (text === '') wrongUsage(`A grant is empty. Write '${FOLDER}' in single quotes.`)
  if (kind === 'host') return text.toLowerCase()
  const isSymbolic = (pathAfter(FOLDER, text) ?? pathAfter('~', text)) !== undefined
  if (!isSymbolic) return resolve(text)
  return text.includes('..') ? text : posix.normalize(text).replace(/\/$/, '')
}

function changed(kind: GrantKind, flags: TargetFlags, saved: string[]): string[] {
  const [added = [], dropped = []] = OPTIONS[kind].map((option) =>
    flags[option]?.map((text) => grantOf(kind, text)),
  )
  const isSame = (a: string, b: string): boolean =>
    grantOf(kind, a.replace(/^~/, homedir)) === grantOf(kind, b.replace(/^~/, homedir))
  const unknown = dropped.find((grant) => !saved.some((it) => isSame(it, grant)))
  if (unknown) wrongUsage(`It has no ${GRANTS[kind].flag} ${unknown} to take away.`)
  const kept = saved.filter((it) => !dropped.some((grant) => isSame(it, grant)))
  return [...new Set([...kept, ...added])]
}

/** The saved sandbox, with what the options change. Only `--no-sandbox` ends it. */
export function readSandbox(flags: TargetFlags, saved: Sandbox | undefined): Sandbox | undefined {
  const sandbox = { ...(saved ?? NO_GRANTS) }
  const isOn = flags.sandbox ?? saved !== undefined
  for (const kind of GRANT_KINDS) {
    const { list, flag } = GRANTS[kind]
    if (!isOn && flags[OPTIONS[kind][0]]) wrongUsage(`${flag} needs --sandbox.`)
    sandbox[list] = changed(kind, flags, sandbox[list])
  }
  return isOn ? sandbox : undefined
}
