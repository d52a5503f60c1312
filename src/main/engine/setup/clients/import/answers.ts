import type { Source } from '../../../../../shared/contract/sources.ts'
import { target as targetSchema, type Target } from '../../../../../shared/contract/target.ts'
import { REFERENCE } from '../../../upstream/targets/fields.ts'
import { liftSecrets } from '../../../upstream/targets/lift.ts'
import { standsForMissing, type MissingValue } from '../read/server.ts'
import type { ImportDeps } from './deps.ts'

/** The values that the user gave, by the variable that stands for each. */
export type Answers = Record<string, string>

export function answered(target: Target, answers: Answers): Target {
  const answerFor = (whole: string, name: string): string =>
    (standsForMissing(name) && answers[name]) || whole
  const text = JSON.stringify(target, (_key, value: unknown) =>
    typeof value === 'string' ? value.replaceAll(REFERENCE, answerFor) : value,
  )
  return targetSchema.parse(JSON.parse(text))
}

/** `hidden`: what the file marks as a password, but saving would not know for one by its looks. */
export function splitAnswers(
  target: Target,
  missing: MissingValue[],
  answers: Answers,
): { plain: Answers; hidden: Answers } {
  const lifted = [...liftSecrets(answered(target, answers)).secrets.values()]
  const plain: Answers = {}
  const hidden: Answers = {}
  for (const { variable, secret } of missing) {
    const value = answers[variable]
    if (!value) continue
    const side = secret && !lifted.some((text) => text.includes(value)) ? hidden : plain
    side[variable] = value
  }
  return { plain, hidden }
}

export async function storeHidden(
  deps: ImportDeps,
  source: Source,
  hidden: Answers,
): Promise<Source> {
  const { source_id: id, target } = source
  if (!target || Object.keys(hidden).length === 0) return source
  const placeholders: Answers = {}
  let number = 1
  for (const [variable, value] of Object.entries(hidden)) {
    while (deps.secrets.names(id).includes(`secret-${number}`)) number++
    await deps.secrets.set(id, `secret-${number}`, value)
    placeholders[variable] = `‹secret-${number}›`
  }
  const change = { source: id, target: answered(target, placeholders), wait: false }
  return deps.invoke('sources.update', change)
}
