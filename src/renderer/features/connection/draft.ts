import type { SourceOptions } from '../../../shared/contract/sources.ts'
import type {
  Auth,
  HttpTarget,
  Sandbox,
  StdioTarget,
  Target,
} from '../../../shared/contract/target.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { fieldsIn, sameOrigin } from '../../../shared/targets/fields.ts'
import { secretNamesIn } from '../../../shared/targets/placeholders.ts'
import { NO_GRANTS } from '../../../shared/targets/sandbox.ts'
import { SECOND } from '../../../shared/time.ts'

export type Pair = [name: string, value: string]

/** The options that the form edits. Policy has its own control, so saving never undoes it. */
export type Options = Omit<SourceOptions, 'enabled' | 'calls_allowed'>

/** The form's values. Both kinds of address are held, so that switching between them loses nothing. */
export interface Draft extends Omit<Options, 'contract' | 'timeout_seconds'>, Sandbox {
  name: string
  type: Target['type']
  /** Undefined until chosen: it then follows the kind of address. */
  contract: Options['contract'] | undefined
  /** Text while the field is half typed. Null leaves it to the contract. */
  timeout_seconds: number | string | null
  url: string
  auth: Auth
  /** The user has edited the credential, and so means it for whatever the URL now is. */
  credential_given: boolean
  headers: Pair[]
  ca_file: string
  allow_private_network: boolean
  command: string
  args: string[]
  env: Pair[]
  cwd: string
  /** Whether the grants apply. Switching it off and on loses none. */
  confined: boolean
  /** The values that the user has marked, either way. */
  secret_values: string[]
  plain_values: string[]
}

export const BLANK_DRAFT: Draft = {
  name: '',
  type: 'http',
  contract: undefined,
  timeout_seconds: null,
  revision: null,
  share: 'session',
  follow_client: false,
  review_changes: false,
  keep_payloads: true,
  muted: false,
  url: '',
  auth: { mode: 'none' },
  credential_given: false,
  headers: [],
  ca_file: '',
  allow_private_network: false,
  command: '',
  args: [],
  env: [],
  cwd: '',
  confined: false,
  ...NO_GRANTS,
  secret_values: [],
  plain_values: [],
}

export function fieldsOf(target: Target): Partial<Draft> {
  if (target.type === 'http') {
    return { ...target, headers: Object.entries(target.headers), ca_file: target.ca_file ?? '' }
  }
  // A target without a sandbox, such as a command line that was split, switches none off.
  const { sandbox, ...rest } = target
  const confinement = sandbox && { confined: true, ...sandbox }
  return { ...rest, ...confinement, env: Object.entries(target.env), cwd: target.cwd ?? '' }
}

function filled(pairs: Pair[]): Pair[] {
  return pairs
    .map(([name, value]): Pair => [name.trim(), value])
    .filter(([name, value]) => name || value)
}

function httpTarget({ url, auth, headers, ca_file, allow_private_network }: Draft): HttpTarget {
  return {
    type: 'http',
    url,
    auth,
    headers: Object.fromEntries(filled(headers)),
    ca_file: ca_file.trim() || undefined,
    allow_private_network,
  }
}

export function grantsOf({ allow_read, allow_write, allow_hosts }: Draft): Sandbox {
  const given = (rows: string[]): string[] => [
    ...new Set(rows.map((it) => it.trim()).filter(Boolean)),
  ]
  return {
    allow_read: given(allow_read),
    allow_write: given(allow_write),
    allow_hosts: given(allow_hosts),
  }
}

function stdioTarget(draft: Draft): StdioTarget {
  const { command, args, env, cwd } = draft
  return {
    type: 'stdio',
    command,
    args,
    env: Object.fromEntries(filled(env)),
    cwd: cwd.trim() || undefined,
    ...(draft.confined && { sandbox: grantsOf(draft) }),
  }
}

export function targetOf(draft: Draft): Target {
  const target = draft.type === 'http' ? httpTarget(draft) : stdioTarget(draft)
  const texts = fieldsIn(target).map(({ text }) => text)
  for (const list of ['secret_values', 'plain_values'] as const) {
    const inUse = draft[list].filter((value) => value !== '' && texts.includes(value))
    if (inUse.length > 0) target[list] = inUse
  }
  return target
}

export function optionsOf(draft: Pick<Draft, keyof Options> & { type?: Draft['type'] }): Options {
  const {
    timeout_seconds: timeout,
    share,
    follow_client,
    review_changes,
    keep_payloads,
    muted,
  } = draft
  return {
    contract: draft.contract ?? (draft.type === 'http' ? 'strict' : 'extended'),
    timeout_seconds: timeout === null ? null : Number(timeout),
    revision: draft.revision ?? null,
    share,
    follow_client,
    review_changes,
    keep_payloads,
    muted,
  }
}

/** What is wrong with named rows. The engine cannot tell, since it gets them as an object. */
export function pairProblem(pairs: Pair[]): string | undefined {
  const names = filled(pairs).map(([name]) => name)
  if (names.includes('')) return 'Each value needs a name.'
  const repeated = names.find((name, index) => names.indexOf(name) !== index)
  return repeated && `${repeated} is listed twice.`
}

export function timeoutProblem({ timeout_seconds }: Draft): string | undefined {
  if (timeout_seconds === null) return undefined
  const ms = Number(timeout_seconds) * SECOND
  if (ms > 0 && ms <= LIMITS.callTotalMs) return undefined
  return `Enter a number above 0 and up to ${LIMITS.callTotalMs / SECOND}.`
}

/** Whether the draft still counts on a saved credential, which does not follow it to another origin. */
export function leavesCredential(saved: Draft, draft: Draft): boolean {
  const kept = JSON.stringify([draft.auth, draft.headers])
  return (
    draft.type === 'http' &&
    !sameOrigin(saved.url, draft.url) &&
    (secretNamesIn(kept).length > 0 || (!draft.credential_given && kept.includes('${env:')))
  )
}

export interface FieldsProps {
  draft: Draft
  onChange: (change: Partial<Draft>) => void
}
