import { canonicalJson } from '../../../../mcp/json.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { type Field, fieldsIn, originOf, USER_INFO } from '../../../../shared/targets/fields.ts'
import { secretNamesIn } from '../../../../shared/targets/placeholders.ts'

function labelOf(target: Target, { name, kind }: Field): string {
  if (target.type === 'stdio') return name || 'argument'
  if (kind !== 'credential') return name || 'URL part'
  if (name === USER_INFO) return 'URL user info'
  return { none: '', bearer: 'bearer token', api_key: 'API key', oauth: 'client secret' }[
    target.auth.mode
  ]
}

/** Where each stored secret of a target stands, in words, by the secret's name. */
export function secretPlaces(target: Target | null): Map<string, string> {
  if (!target) return new Map()
  return new Map(
    fieldsIn(target).flatMap((field) =>
      secretNamesIn(field.text).map((name) => [name, labelOf(target, field)]),
    ),
  )
}

/**
 * What a secret of this target is for: an origin and a place in the request, or a command with
 * everything that decides what it runs and where it connects. Stored secrets are found by this
 * text, so its form never changes.
 */
export function bindingOf(target: Target, name: string): string {
  if (target.type === 'stdio') {
    return canonicalJson([target.command, target.args, target.env, target.cwd ?? null])
  }
  const holdsIt = (part: unknown): boolean => secretNamesIn(part).includes(name)
  const header = Object.keys(target.headers).find((key) => holdsIt(target.headers[key]))
  const place = holdsIt(target.auth) ? target.auth.mode : header?.toLowerCase()
  return canonicalJson([originOf(target.url), place ?? null])
}
