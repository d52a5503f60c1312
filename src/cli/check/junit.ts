import type { Check } from '../../shared/contract/checks.ts'
import { junitReport, type JunitCase } from '../junit.ts'
import type { Condition, Offence } from './gate.ts'

/** A case for the Check and one for each Tool. They fail exactly when the command does. */
export function junitXml(check: Check, offences: Offence[], failOn: Condition[]): string {
  const byTool = Map.groupBy(offences, ({ tool }) => tool)
  const warnings = new Map(check.tools.map((tool) => [tool.native_tool_name, tool.warnings]))
  const failure = check.failure && {
    type: check.failure.stage,
    message: `${check.failure.message} ${check.failure.next_step}`,
  }
  const cases: JunitCase[] = [
    { name: 'Check', failure: failure ?? undefined, remarks: check.warnings },
  ]
  for (const tool of new Set([...warnings.keys(), ...byTool.keys()])) {
    const found = byTool.get(tool) ?? []
    const fatal = found.find(({ condition }) => failOn.includes(condition))
    const remarks = new Set([...found, ...(warnings.get(tool) ?? [])].map(({ message }) => message))
    if (fatal) remarks.delete(fatal.message)
    cases.push({
      name: `Tool ${tool}`,
      failure: fatal && { type: fatal.condition, message: fatal.message },
      remarks: [...remarks],
    })
  }
  return junitReport([{ name: 'toolwatch check', durationMs: check.duration_ms, cases }])
}
