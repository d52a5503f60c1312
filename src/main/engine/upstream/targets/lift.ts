import type { Target } from '../../../../shared/contract/target.ts'
import { credentialsIn } from './credentials.ts'
import { type Field, REFERENCE, rewriteFields, secretNamesIn } from './fields.ts'

export interface Lifted {
  /** Safe to store and to show: each secret is a placeholder. */
  target: Target
  /** What each new placeholder stands for, by its name. */
  secrets: Map<string, string>
}

function isSecret(text: string, field: Field): boolean {
  // A reference hides nothing, but its default might.
  const literal = text.replace(REFERENCE, '$2')
  if (/^\s*(?:(?:bearer|basic|token) +|:)?$/i.test(literal)) return false
  return field.kind !== 'plain' || credentialsIn(field.name, literal).length > 0
}

/** Takes the secrets out of a target. New placeholders get names that are not in `taken`. */
export function liftSecrets(target: Target, taken: readonly string[] = []): Lifted {
  const used = new Set([...taken, ...secretNamesIn(target)])
  const secrets = new Map<string, string>()
  let number = 0

  function lift(text: string, field: Field): string {
    if (!isSecret(text, field)) return text
    do number++
    while (used.has(`secret-${number}`))
    secrets.set(`secret-${number}`, text)
    return `‹secret-${number}›`
  }

  const lifted = rewriteFields(target, (text, field) =>
    text
      .split(/(‹secret-\d+›)/)
      .map((piece, at) => (at % 2 === 1 ? piece : lift(piece, field)))
      .join(''),
  )
  return { target: lifted, secrets }
}
