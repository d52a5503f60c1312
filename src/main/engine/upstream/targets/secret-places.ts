import type { Target } from '../../../../shared/contract/target.ts'
import { PLACEHOLDER, rewriteFields, type Field } from './fields.ts'

function labelOf(target: Target, { name, kind }: Field): string {
  if (target.type === 'stdio') return name || 'argument'
  if (kind !== 'credential') return name === 'userinfo' ? 'URL user info' : name || 'URL part'
  return { none: '', bearer: 'bearer token', api_key: 'API key', oauth: 'client secret' }[
    target.auth.mode
  ]
}

/** Where each stored secret of a target stands, in words, by the secret's name. */
export function secretPlaces(target: Target | null): Map<string, string> {
  const places = new Map<string, string>()
  if (!target) return places
  rewriteFields(target, (text, field) => {
    for (const [, name = ''] of text.matchAll(PLACEHOLDER)) places.set(name, labelOf(target, field))
    return text
  })
  return places
}
