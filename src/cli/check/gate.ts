import type { Check } from '../../shared/contract/checks.ts'
import type { CatalogDiff } from '../../shared/contract/history.ts'

export const CONDITIONS = ['incompatible', 'breaking', 'change'] as const
export type Condition = (typeof CONDITIONS)[number]

/** A Tool that meets a condition which `--fail-on` can name. */
export interface Offence {
  condition: Condition
  tool: string
  message: string
}

export function offencesIn(check: Check, diff: CatalogDiff | undefined): Offence[] {
  const offences: Offence[] = []
  for (const { native_tool_name: tool, reason_details: reasons } of check.tools) {
    const message = reasons
      .map((reason) => `${reason.message} (${reason.pointer || '/'})`)
      .join(' ')
    if (reasons.length > 0) offences.push({ condition: 'incompatible', tool, message })
  }
  for (const { native_tool_name: tool, breaking, changes } of diff?.tools ?? []) {
    const message = changes.map((change) => change.message).join(' ') || 'The Tool was added.'
    if (breaking) offences.push({ condition: 'breaking', tool, message })
    offences.push({ condition: 'change', tool, message })
  }
  return offences
}
