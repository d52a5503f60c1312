import { fieldsIn, type FieldValue } from '../../../shared/targets/fields.ts'
import { secrecyOf } from '../../../shared/targets/lift.ts'
import { secretNamesIn } from '../../../shared/targets/placeholders.ts'
import { targetOf } from './draft.ts'
import type { Draft } from './draft.ts'

function isSecretUnmarked(field: FieldValue): boolean {
  return secretNamesIn(field.text).length > 0 || secrecyOf(field.text, field) !== undefined
}

/** Whether saving the draft keeps this value secret. */
export function isSecretIn(draft: Draft, field: FieldValue): boolean {
  if (draft.secret_values.includes(field.text)) return true
  return !draft.plain_values.includes(field.text) && isSecretUnmarked(field)
}

export function toggledMarks(draft: Draft, field: FieldValue): Partial<Draft> {
  const without = (values: string[]): string[] => values.filter((value) => value !== field.text)
  const [secret, plain] = [without(draft.secret_values), without(draft.plain_values)]
  if (!isSecretIn(draft, field)) secret.push(field.text)
  else if (isSecretUnmarked(field)) plain.push(field.text)
  return { secret_values: secret, plain_values: plain }
}

/** A value that was marked secret stays so while it is edited. One marked plain is judged anew. */
export function withMarksFollowing(draft: Draft, change: Partial<Draft>): Partial<Draft> {
  if (draft.secret_values.length === 0 || change.secret_values) return change
  const before = fieldsIn(targetOf(draft)).map(({ text }) => text)
  const after = fieldsIn(targetOf({ ...draft, ...change })).map(({ text }) => text)
  const isEdit = before.length === after.length && change.type === undefined
  const secret_values = draft.secret_values.map((value) => {
    // A URL always has an empty part, so finding one does not show that a cleared value is still there.
    if (!isEdit || (value !== '' && after.includes(value))) return value
    return after.find((text, at) => before[at] === value && text !== value) ?? value
  })
  return { ...change, secret_values }
}
