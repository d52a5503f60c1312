import type { Target } from '../../../../../shared/contract/target.ts'
import { credentialsIn } from '../../../upstream/targets/credentials.ts'
import { PLACEHOLDER, rewriteFields } from '../../../upstream/targets/fields.ts'
import { liftSecrets } from '../../../upstream/targets/lift.ts'

const MASK = '‹secret›'
/** A quoted value, a key file or JSON, in which a secret can run on past its first word. */
const MAY_SPAN_WORDS = /=\s*["'][^"']*\s|-----BEGIN|^\s*\{/

/**
 * The target with its secrets masked. The keychain takes a whole argument, but a script given to
 * `sh -c` has to stay readable around its secret: nobody can agree to run what they cannot see.
 */
export function shownTarget(target: Target): Target {
  const { target: lifted, secrets } = liftSecrets(target)
  return rewriteFields(lifted, (text, field) =>
    text.replaceAll(PLACEHOLDER, (_, name: string) => {
      const hidden = secrets.get(name) ?? ''
      const parts =
        field.kind === 'plain' && /\s/.test(hidden) ? credentialsIn(field.name, hidden) : []
      if (parts.length === 0 || MAY_SPAN_WORDS.test(hidden)) return MASK
      return parts
        .toSorted((a, b) => b.length - a.length)
        .reduce((script, part) => script.replaceAll(part, MASK), hidden)
    }),
  )
}
