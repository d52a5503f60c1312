import { decodeHeaderValue, HEADER } from '../../../../mcp/headers.ts'
import { MASK } from '../../../../shared/payload.ts'
import { isHarmlessName } from '../../../../shared/targets/names.ts'
import type { HttpStep } from '../../upstream/wire.ts'

type Mask = (text: string) => string

/** Their names speak of credentials, but they hold none. */
const ABOUT_CREDENTIALS = /^(?:(?:www|proxy)-authenticate|access-control-.*)$/
const SCHEME = /^(?:Basic|Bearer|DPoP|Digest|Negotiate|Token) (?=\S)/i

export function maskedUrl(url: string, mask: Mask): string {
  return mask(url).replaceAll(/([?&#])([^=&#]*)=[^&#]*/g, (pair, mark: string, name: string) =>
    isHarmlessName(name) ? pair : `${mark}${name}=${MASK}`,
  )
}

/** A credential is known by its header's name, whether or not its value was ever met. */
function maskedHeader(name: string, value: string, mask: Mask): string {
  if (name.endsWith('authorization')) return (SCHEME.exec(value)?.[0] ?? '') + MASK
  if (name === 'cookie') return mask(value.replaceAll(/([^=;]*=)?[^;]+/g, `$1${MASK}`))
  if (name === 'set-cookie') return mask(value.replace(/^([^=;]*=)?[^;]*/, `$1${MASK}`))
  if (name === 'location') return maskedUrl(value, mask)
  const isSecret = name === HEADER.session || name === 'dpop' || !isHarmlessName(name)
  if (isSecret && !ABOUT_CREDENTIALS.test(name)) return MASK
  // A mirrored argument may travel in Base64.
  const decoded = decodeHeaderValue(value) ?? value
  return decoded === value || mask(decoded) === decoded ? mask(value) : MASK
}

function masked(headers: [string, string[]][], mask: Mask): Record<string, string> {
  return Object.fromEntries(
    headers.map(([given, values]) => {
      const name = given.toLowerCase()
      return [name, values.map((value) => maskedHeader(name, value, mask)).join(', ')]
    }),
  )
}

export function requestHeaders({ headers }: HttpStep, mask: Mask): Record<string, string> {
  const pairs = headers.flatMap((name, at): [string, string[]][] =>
    at % 2 === 0 ? [[name, headers.slice(at + 1, at + 2)]] : [],
  )
  return masked(pairs, mask)
}

export function responseHeaders(step: HttpStep, mask: Mask): Record<string, string> | null {
  if (!step.responseHeaders) return null
  const entries = Object.entries(step.responseHeaders)
  return masked(
    entries.map(([name, value = []]) => [name, [value].flat()]),
    mask,
  )
}
