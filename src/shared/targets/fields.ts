import type { Auth, StdioTarget, Target } from '../contract/target.ts'
import { flagBefore, isSettingName, segmentName } from './harmless.ts'
import { isHarmlessName } from './names.ts'
import { REFERENCE } from './placeholders.ts'

/** A place in a target that can hold a secret. */
export interface Field {
  /** The variable, flag, header or query key that names the value, if any. */
  name: string
  /**
   * `credential`: always one. `header`: always a secret. `value`: a secret unless it is plainly
   * harmless. `address`: says what is reached or run, and is a secret only if it is recognised.
   */
  kind: 'credential' | 'header' | 'value' | 'address'
}

export interface FieldValue extends Field {
  text: string
}

type Rewrite = (text: string, field: Field) => string

/** A backslash ends the host, as it does for the parser that decides where a request goes. */
const URL_PARTS = /^([A-Za-z]+:\/\/)(?:([^/\\?#]*)@)?([^/\\?#]*)([^?#]*)(?:\?([^#]*))?/
const HELD = /\0(\d+)\0/g
const PACKAGE_RUNNER = /(?:^|[/\\])(?:npx|bunx|pnpx|uvx)(?:\.cmd|\.exe)?$/

export const USER_INFO = 'userinfo'

/** Scheme, host and port as written; the whole text when a variable supplies them. */
export function originOf(url: string): string {
  const [, scheme, , host] = URL_PARTS.exec(url.trim()) ?? []
  return scheme === undefined ? url : (URL.parse(scheme + host)?.origin ?? scheme + host)
}

export function sameOrigin(url: string, other: string): boolean {
  return originOf(url) === originOf(other)
}

function rewriteUrl(url: string, rewrite: Rewrite): string {
  // A reference's default may hold slashes, so references are set aside while the URL is split.
  const held: string[] = []
  const restored = (text: string): string => text.replace(HELD, (_, at) => held[Number(at)] ?? '')
  const part: Rewrite = (text, field) => rewrite(restored(text), field)
  const bare = url.replace(REFERENCE, (text) => `\0${held.push(text) - 1}\0`)
  // A reference at the start supplies the scheme and the host.
  const assumed = bare.startsWith('\0') ? 'https://' : ''
  const parts = URL_PARTS.exec(assumed + bare)
  if (!parts) return rewrite(url, { name: '', kind: 'value' })

  const [, scheme = '', userInfo, host = '', path = '', query] = parts
  const user =
    userInfo === undefined ? '' : `${part(userInfo, { name: USER_INFO, kind: 'credential' })}@`
  const segments = path
    .split('/')
    .map((segment, at, all) => part(segment, { name: segmentName(all, at), kind: 'value' }))
  const pairs = query?.split('&').map((pair) => {
    // A token in base64 may end in `=` and have no key.
    const at = /^[^=]{16,}=+$/.test(pair) ? 0 : pair.indexOf('=') + 1
    const key = restored(pair.slice(0, at))
    return key + part(pair.slice(at), { name: key.slice(0, -1), kind: 'value' })
  })
  const authority = part(host, { name: 'host', kind: 'address' })
  const start = scheme.slice(assumed.length) + user + authority
  return start + segments.join('/') + (pairs ? `?${pairs.join('&')}` : '')
}

function rewriteAuth(auth: Auth, rewrite: Rewrite): Auth {
  const credential: Field = { name: '', kind: 'credential' }
  if (auth.mode === 'bearer') return { ...auth, token: rewrite(auth.token, credential) }
  if (auth.mode === 'api_key') return { ...auth, key: rewrite(auth.key, credential) }
  if (auth.mode === 'none') return auth
  const { client_id: id, client_secret: secret } = auth
  return {
    ...auth,
    ...(id && { client_id: rewrite(id, { name: 'client_id', kind: 'address' }) }),
    ...(secret && { client_secret: rewrite(secret, credential) }),
  }
}

function rewriteArguments({ command, args }: StdioTarget, rewrite: Rewrite): string[] {
  const packageAt = PACKAGE_RUNNER.test(command)
    ? args.findIndex((argument) => !/^(?:-y|--yes|-q|--quiet)$/.test(argument))
    : -1
  return args.map((argument, at) => {
    if (at === packageAt && /^[a-z][a-z\d._-]*(?:@[\w.-]+)?$/.test(argument)) {
      return rewrite(argument, { name: '', kind: 'address' })
    }
    const flag = flagBefore(argument, args[at - 1])
    const [, name = '', value = ''] = /^([\w.-]+)=(?!=*$)(.*)$/s.exec(argument) ?? []
    // After `--password`, in a script or in a connection string, what is before `=` names nothing.
    const isSetting =
      isSettingName(name) &&
      isHarmlessName(flag) &&
      (!/[\s;]/.test(value) || (/^-|^[A-Z_]+$/.test(name) && !/^-l?c$/.test(flag)))
    if (!isSetting) {
      return rewrite(argument, { name: flag, kind: 'value' })
    }
    return `${name}=${rewrite(value, { name, kind: 'value' })}`
  })
}

function rewriteValues(
  values: Record<string, string>,
  kind: Field['kind'],
  rewrite: Rewrite,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, rewrite(value, { name, kind })]),
  )
}

/** The one walk over everything in a target that can be, or refer to, a secret. */
export function rewriteFields(target: Target, rewrite: Rewrite): Target {
  if (target.type === 'http') {
    return {
      ...target,
      url: rewriteUrl(target.url, rewrite),
      auth: rewriteAuth(target.auth, rewrite),
      headers: rewriteValues(target.headers, 'header', rewrite),
    }
  }
  // A whole command line is sometimes given as the command.
  const kind = /\s-/.test(target.command) ? 'value' : 'address'
  return {
    ...target,
    command: rewrite(target.command, { name: 'path', kind }),
    args: rewriteArguments(target, rewrite),
    env: rewriteValues(target.env, 'value', rewrite),
  }
}

/** Of a command: the command, then one field for each argument, then the variables. */
export function fieldsIn(target: Target): FieldValue[] {
  const fields: FieldValue[] = []
  rewriteFields(target, (text, field) => {
    fields.push({ ...field, text })
    return text
  })
  return fields
}
