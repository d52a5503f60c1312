import type { SourceOptions } from '../contract/sources.ts'
import type { Sandbox, Target } from '../contract/target.ts'

/** Starts a grant that is relative to the folder of the session. */
export const FOLDER = '${folder}'

/** Each kind of grant, with its list in a target and its option on the command line. */
export const GRANTS = {
  read: { list: 'allow_read', flag: '--allow-read' },
  write: { list: 'allow_write', flag: '--allow-write' },
  host: { list: 'allow_hosts', flag: '--allow-host' },
} as const

export type GrantKind = keyof typeof GRANTS
export const GRANT_KINDS = ['read', 'write', 'host'] as const

export const NO_GRANTS: Sandbox = { allow_read: [], allow_write: [], allow_hosts: [] }

const HOST_GRANT = /^(\*\.)?([^\s*/\\:@?#[\]]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i
const HOST_NAME = /^(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])$/

export interface Host {
  /** In lower case and ASCII, with an address in its usual form. */
  name: string
  /** Undefined for every port. */
  port: number | undefined
  /** Whether it stands for the names under `name`. */
  isWildcard: boolean
}

export function sandboxOf({ target }: { target: Target | null }): Sandbox | undefined {
  return target?.type === 'stdio' ? target.sandbox : undefined
}

/** Reads `HOST`, `HOST:PORT` or `*.DOMAIN`. */
export function parseHost(text: string): Host | undefined {
  const [, star, host = '', digits] = HOST_GRANT.exec(text) ?? []
  const name = URL.parse(`http://${host}`)?.hostname.replace(/\.$/, '') ?? ''
  const port = digits === undefined ? undefined : Number(digits)
  if (!HOST_NAME.test(name) || port === 0 || (port ?? 0) > 65_535) return undefined
  // Nobody owns all that is under `com`, or under an address.
  if (star && !/\.[\w-]*[a-z][\w-]*$/.test(name)) return undefined
  return { name, port, isWildcard: star !== undefined }
}

export function allowsHost({ allow_hosts }: Sandbox, asked: Host): boolean {
  return allow_hosts.map(parseHost).some((grant) => {
    if (!grant || (grant.port !== undefined && grant.port !== asked.port)) return false
    return grant.isWildcard ? asked.name.endsWith(`.${grant.name}`) : asked.name === grant.name
  })
}

/** What follows `${folder}` or `~` in a path that starts with it. */
export function pathAfter(start: typeof FOLDER | '~', path: string): string | undefined {
  return `${path}/`.startsWith(`${start}/`) ? path.slice(start.length) : undefined
}

/** Whether it names `${folder}`, which a process that sessions share does not have. */
export function isFolderVoid(
  { allow_read, allow_write }: Sandbox,
  share: SourceOptions['share'],
): boolean {
  return (
    share !== 'session' &&
    [...allow_read, ...allow_write].some((path) => pathAfter(FOLDER, path) !== undefined)
  )
}

/** Why a grant could never work. */
export function grantProblem(kind: GrantKind, grant: string): string | undefined {
  if (kind === 'host') {
    // The text is left out: a pasted URL may hold a secret.
    if (parseHost(grant)) return undefined
    return 'A host is written as example.com, example.com:443, *.example.com or [::1]:8080, with no scheme or path.'
  }
  if (grant.includes('\0')) return 'A granted path cannot hold a NUL character.'
  const rest = pathAfter(FOLDER, grant) ?? pathAfter('~', grant)
  if ((rest ?? grant).includes('${')) {
    return `The granted path ${grant} cannot hold a variable. It may start with ${FOLDER} or ~.`
  }
  if (rest === undefined && !/^(?:\/|[A-Za-z]:[/\\])/.test(grant)) {
    return `The granted path ${grant} must be absolute, or start with ${FOLDER} or ~.`
  }
  return grant.split('/').includes('..') ? `The granted path ${grant} cannot hold "..".` : undefined
}

export function grantsIn(sandbox: Sandbox): [kind: GrantKind, grant: string][] {
  return GRANT_KINDS.flatMap((kind) =>
    sandbox[GRANTS[kind].list].map((grant): [GrantKind, string] => [kind, grant]),
  )
}

/** A copy with each path changed. */
export function mapPaths(sandbox: Sandbox, change: (path: string) => string): Sandbox {
  const { allow_read, allow_write } = sandbox
  return { ...sandbox, allow_read: allow_read.map(change), allow_write: allow_write.map(change) }
}

/** As the options of a command line. */
export function sandboxWords(sandbox: Sandbox | undefined): string[] {
  if (!sandbox) return []
  return ['--sandbox', ...grantsIn(sandbox).flatMap(([kind, grant]) => [GRANTS[kind].flag, grant])]
}
