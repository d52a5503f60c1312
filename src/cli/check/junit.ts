import { type Named, titleOf } from '../../shared/catalog-items.ts'
import type { Check } from '../../shared/contract/checks.ts'
import { junitReport, type JunitCase } from '../junit.ts'
import type { Condition, Offence } from './gate.ts'

/** A case for the Check and one for each thing in the catalog. They fail exactly when the command does. */
export function junitXml(
  check: Check,
  items: Named[],
  offences: Offence[],
  failOn: Condition[],
): string {
  const byTitle = Map.groupBy(offences, titleOf)
  const warnings = new Map(
    check.tools.map((tool) => [
      titleOf({ type: 'tool', name: tool.native_tool_name }),
      tool.warnings,
    ]),
  )
  const failure = check.failure && {
    type: check.failure.stage,
    message: `${check.failure.message} ${check.failure.next_step}`,
  }
  const cases: JunitCase[] = [
    { name: 'Check', failure: failure ?? undefined, remarks: check.warnings },
  ]
  for (const title of new Set([...warnings.keys(), ...items.map(titleOf), ...byTitle.keys()])) {
    const found = byTitle.get(title) ?? []
    const fatal = found.find(({ condition }) => failOn.includes(condition))
    const remarks = new Set(
      [...found, ...(warnings.get(title) ?? [])].map(({ message }) => message),
    )
    if (fatal) remarks.delete(fatal.message)
    cases.push({
      name: title,
      failure: fatal && { type: fatal.condition, message: fatal.message },
      remarks: [...remarks],
    })
  }
  return junitReport([{ name: 'toolwatch check', durationMs: check.duration_ms, cases }])
}
