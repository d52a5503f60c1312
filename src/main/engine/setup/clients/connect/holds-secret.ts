import type { Target } from '../../../../../shared/contract/target.ts'
import { credentialsIn } from '../../../upstream/targets/credentials.ts'
import { REFERENCE } from '../../../upstream/targets/fields.ts'
import { liftSecrets } from '../../../upstream/targets/lift.ts'

/** `"API_KEY": "${KEY}"` names a secret and holds none. */
function withoutVariables(text: string, target: Target | undefined): string {
  const names = new Set([...JSON.stringify(target ?? null).matchAll(REFERENCE)].map((it) => it[1]))
  return text.replaceAll(
    /\$\{(?:env:)?(\w+)\}|\$(\w+)|(?<=["'])(\w+)(?=["'](?!\s*[:=]))/g,
    (whole, braced?: string, bare?: string, quoted?: string) =>
      names.has(braced ?? bare ?? quoted) ? '' : whole,
  )
}

/** Judges an entry's own text too: a secret may be in a comment, or under a key that we do not read. */
export function holdsSecret(text: string, target: Target | undefined): boolean {
  if (target && liftSecrets(target).secrets.size > 0) return true
  const literal = withoutVariables(text, target)
  const words = literal.match(/[\w+=-]{24,}/g) ?? []
  return [literal, ...words].some((part) => credentialsIn('', part).length > 0)
}
