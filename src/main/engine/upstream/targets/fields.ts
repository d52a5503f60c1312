import type { Auth, Target } from '../../../../shared/contract/target.ts'

export const REFERENCE = /\$\{env:([A-Za-z_]\w*)(?::-([^}]*))?\}/g
export const PLACEHOLDER = /‹(secret-\d+)›/g

/** A place in a target that can hold a secret. */
export interface Field {
  /** The variable, flag, header or query key that names the value, if any. */
  name: string
  /**
   * `credential`: always one. `secret`: always hidden, and a credential if it looks like one.
   * `plain`: hidden only if it looks like a credential.
   */
  kind: 'credential' | 'secret' | 'plain'
}

type Rewrite = (text: string, field: Field) => string

/** A backslash ends the host, as it does for the parser that decides where a request goes. */
const URL_PARTS = /^([A-Za-z]+:\/\/)(?:([^/\\?#]*)@)?([^/\\?#]*)([^?#]*)(?:\?([^#]*))?/
const UUID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i
/** No secret, even after a segment such as `auth`. */
const ROUTE_WORD = /^(?:mcp|sse|api|http|stream|streamable(?:-?http)?|messages?|v\d+)$/
const HELD = /\0(\d+)\0/g

/** Scheme, host and port as written; the whole text when a variable supplies them. */
export function originOf(url: string): string {
  const [, scheme, , host] = URL_PARTS.exec(url) ?? []
  return scheme === undefined ? url : (URL.parse(scheme + host)?.origin ?? scheme + host)
}

function rewriteUrl(url: string, rewrite: Rewrite): string {
  // A reference's default may hold slashes, so references are set aside while the URL is split.
  const held: string[] = []
  const restored = (text: string): string => text.replace(HELD, (_, at) => held[Number(at)] ?? '')
  const part: Rewrite = (text, field) => rewrite(restored(text), field)
  const parts = URL_PARTS.exec(url.replace(REFERENCE, (text) => `\0${held.push(text) - 1}\0`))
  if (!parts) return rewrite(url, { name: '', kind: 'plain' })

  const [, scheme = '', userInfo, host = '', path = '', query] = parts
  const user =
    userInfo === undefined ? '' : `${part(userInfo, { name: 'userinfo', kind: 'secret' })}@`
  const segments = path.split('/').map((segment, at, all) => {
    const name = ROUTE_WORD.test(segment) ? '' : (all[at - 1] ?? '')
    return part(segment, { name, kind: UUID.test(segment) ? 'secret' : 'plain' })
  })
  const pairs = query?.split('&').map((pair) => {
    const at = pair.indexOf('=') + 1
    const key = restored(pair.slice(0, at))
    return key + part(pair.slice(at), { name: key.slice(0, -1), kind: 'secret' })
  })
  const authority = part(host, { name: 'host', kind: 'plain' })
  return scheme + user + authority + segments.join('/') + (pairs ? `?${pairs.join('&')}` : '')
}

function rewriteAuth(auth: Auth, rewrite: Rewrite): Auth {
  const credential: Field = { name: '', kind: 'credential' }
  if (auth.mode === 'bearer') return { ...auth, token: rewrite(auth.token, credential) }
  if (auth.mode === 'api_key') return { ...auth, key: rewrite(auth.key, credential) }
  if (auth.mode === 'none') return auth
  const { client_id: id, client_secret: secret } = auth
  return {
    ...auth,
    ...(id && { client_id: rewrite(id, { name: 'client_id', kind: 'plain' }) }),
    ...(secret && { client_secret: rewrite(secret, credential) }),
  }
}

function rewriteArgument(argument: string, previous: string, rewrite: Rewrite): string {
  const [, name, value = ''] = /^([\w.-]+)=(\S*)$/.exec(argument) ?? []
  if (name !== undefined && !/^=*$/.test(value)) {
    return `${name}=${rewrite(value, { name, kind: 'plain' })}`
  }
  const flag = /^--?[\w-]+$/.test(previous) && !argument.startsWith('--') ? previous : ''
  return rewrite(argument, { name: flag, kind: 'plain' })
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
      headers: rewriteValues(target.headers, 'secret', rewrite),
    }
  }
  return {
    ...target,
    command: rewrite(target.command, { name: 'path', kind: 'plain' }),
    args: target.args.map((text, at) => rewriteArgument(text, target.args[at - 1] ?? '', rewrite)),
    env: rewriteValues(target.env, 'plain', rewrite),
  }
}

/** The keychain entries that a target, or a part of one, points to. */
export function secretNamesIn(value: unknown): string[] {
  return [...JSON.stringify(value).matchAll(PLACEHOLDER)].map(([, name = '']) => name)
}
