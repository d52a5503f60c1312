import { decodeHeaderValue, HEADER } from '../../../../mcp/headers.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { MASK } from '../../../../shared/payload.ts'
import { fieldsIn } from '../../../../shared/targets/fields.ts'
import { isHarmlessName } from '../../../../shared/targets/names.ts'
import { referencesIn, secretNamesIn } from '../../../../shared/targets/placeholders.ts'
import type { HttpStep } from '../../upstream/wire.ts'

export interface HttpMasks {
  mask: (text: string) => string
  /** The headers and URL parameters that are masked whatever they hold, in lower case. */
  secretNames: ReadonlySet<string>
}

/** Their names speak of credentials, but they hold none. */
const ABOUT_CREDENTIALS = /^(?:(?:www|proxy)-authenticate|access-control-.*)$/
const SCHEME = /^(?:Basic|Bearer|DPoP|Digest|Negotiate|Token) (?=\S)/i

/** What a Connection keeps out of the database may be too short or too plain to be known in a text. */
export function secretNamesOf(target: Target | null): Set<string> {
  if (target?.type !== 'http') return new Set()
  const names = fieldsIn(target)
    .filter(({ text }) => secretNamesIn(text).length + referencesIn(text).length > 0)
    .flatMap(({ name, kind }) => (kind === 'header' || kind === 'value' ? name : []))
  if (target.auth.mode === 'api_key') names.push(target.auth.header)
  return new Set(names.map((name) => name.toLowerCase()))
}

export function maskedUrl(url: string, { mask, secretNames }: HttpMasks): string {
  return mask(url).replaceAll(/([?&#])([^=&#]*)=[^&#]*/g, (pair, mark: string, name: string) =>
    isHarmlessName(name) && !secretNames.has(name.toLowerCase()) ? pair : `${mark}${name}=${MASK}`,
  )
}

/** A credential is known by its header's name, whether or not its value was ever met. */
function maskedHeader(name: string, value: string, masks: HttpMasks): string {
  const { mask } = masks
  if (name.endsWith('authorization')) return (SCHEME.exec(value)?.[0] ?? '') + MASK
  if (name === 'cookie') return mask(value.replaceAll(/([^=;]*=)?[^;]+/g, `$1${MASK}`))
  if (name === 'set-cookie') return mask(value.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`))
  if (name === 'location') return maskedUrl(value, masks)
  const isSecret = name === HEADER.session || name === 'dpop' || !isHarmlessName(name)
  if (masks.secretNames.has(name) || (isSecret && !ABOUT_CREDENTIALS.test(name))) return MASK
  // A mirrored argument may travel in Base64.
  const decoded = decodeHeaderValue(value) ?? value
  return decoded === value || mask(decoded) === decoded ? mask(value) : MASK
}

function masked(headers: [string, string[]][], masks: HttpMasks): Record<string, string> {
  return Object.fromEntries(
    headers.map(([given, values]) => {
      const name = given.toLowerCase()
      return [name, values.map((value) => maskedHeader(name, value, masks)).join(', ')]
    }),
  )
}

export function requestHeaders({ headers }: HttpStep, masks: HttpMasks): Record<string, string> {
  const pairs = headers.flatMap((name, at): [string, string[]][] =>
    at % 2 === 0 ? [[name, headers.slice(at + 1, at + 2)]] : [],
  )
  return masked(pairs, masks)
}

export function responseHeaders(step: HttpStep, masks: HttpMasks): Record<string, string> | null {
  if (!step.responseHeaders) return null
  const entries = Object.entries(step.responseHeaders)
  return masked(
    entries.map(([name, value = []]) => [name, [value].flat()]),
    masks,
  )
}
