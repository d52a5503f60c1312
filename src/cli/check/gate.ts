import { type Named, TYPE_WORDS } from '../../shared/catalog-items.ts'
import type { Check } from '../../shared/contract/checks.ts'
import type { CatalogDiff } from '../../shared/contract/history.ts'
import { changesIn } from '../../shared/words/changes.ts'

export const CONDITIONS = ['incompatible', 'breaking', 'change'] as const
export type Condition = (typeof CONDITIONS)[number]

/** Something in the catalog that meets a condition which `--fail-on` can name. */
export interface Offence extends Named {
  condition: Condition
  message: string
}

export function offencesIn(check: Check, diff: CatalogDiff | undefined): Offence[] {
  const offences: Offence[] = []
  for (const { native_tool_name: name, reason_details: reasons } of check.tools) {
    const message = reasons
      .map((reason) => `${reason.message} (${reason.pointer || '/'})`)
      .join(' ')
    if (reasons.length > 0)
      offences.push({ condition: 'incompatible', type: 'tool', name, message })
  }
  for (const { type, name, breaking, changes } of diff ? changesIn(diff) : []) {
    const message =
      changes.map((change) => change.message).join(' ') ||
      `The ${TYPE_WORDS[type].noun} ${type === 'instructions' ? 'were' : 'was'} added.`
    if (breaking) offences.push({ condition: 'breaking', type, name, message })
    offences.push({ condition: 'change', type, name, message })
  }
  return offences
}
