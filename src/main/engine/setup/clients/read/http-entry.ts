import { isJsonObject } from '../../../../../mcp/json.ts'
import type { Auth, HttpTarget } from '../../../../../shared/contract/target.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import type { EntryFields } from './entry-fields.ts'

/** Our transport sets these itself. */
const TRANSPORT_HEADER = /^(accept|content-type)$/i

export function httpTarget(url: string, given: Record<string, string> = {}): HttpTarget {
  if (!/^(https?:\/\/|\$\{env:)/i.test(url)) {
    throw new ToolwatchError('invalid_input', 'Its URL does not start with http:// or https://.')
  }
  let auth: Auth = { mode: 'none' }
  const headers: Record<string, string> = {}
  for (const [name, value] of Object.entries(given)) {
    const token = /^authorization$/i.test(name) && /^bearer\s+(\S.*)/i.exec(value.trim())?.[1]
    if (token) auth = { mode: 'bearer', token }
    else if (!TRANSPORT_HEADER.test(name)) headers[name] = value.trim()
  }
  return { type: 'http', url, auth, headers, allow_private_network: false }
}

/** `Name: value`, as command lines give a header. */
export function headerPair(line: string): [string, string] {
  const [name = '', ...value] = line.split(':')
  return [name.trim(), value.join(':').trim()]
}

function oauthOf(settings: unknown, expand: (text: string) => string): Auth | undefined {
  if (!isJsonObject(settings) || settings.enabled === false) return undefined
  const field = (...names: string[]): string | undefined => {
    const value = names.map((name) => settings[name]).find((found) => typeof found === 'string')
    return value === undefined ? undefined : expand(value)
  }
  return {
    mode: 'oauth',
    grant: 'authorization_code',
    client_id: field('clientId', 'client_id', 'CLIENT_ID'),
    client_secret: field('clientSecret', 'client_secret', 'CLIENT_SECRET'),
    scope: Array.isArray(settings.scopes) ? settings.scopes.join(' ') : undefined,
  }
}

export function readHttpEntry(
  url: string,
  fields: EntryFields,
  expand: (text: string) => string,
): HttpTarget {
  const headers: Record<string, string> = {}
  for (const [name, value] of Object.entries({ ...fields.headers, ...fields.http_headers })) {
    headers[name] = expand(value)
  }
  for (const [name, variable] of Object.entries(fields.env_http_headers ?? {})) {
    headers[name] = `\${env:${variable}}`
  }
  if (fields.bearer_token_env_var) {
    headers.Authorization = `Bearer \${env:${fields.bearer_token_env_var}}`
  }
  const target = httpTarget(expand(url).trim(), headers)
  if (target.auth.mode !== 'none') return target
  return { ...target, auth: oauthOf(fields.oauth ?? fields.auth, expand) ?? target.auth }
}
