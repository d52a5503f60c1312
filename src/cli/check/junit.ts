import type { Check } from '../../shared/contract/checks.ts'
import { revealed } from '../../shared/invisible.ts'
import { SECOND } from '../../shared/time.ts'
import type { Condition, Offence } from './gate.ts'

interface Case {
  name: string
  failure?: { type: string; message: string }
  remarks: string[]
}

/** XML cannot hold control characters or noncharacters at all, not even as references. */
function escaped(text: string): string {
  return revealed(text)
    .replaceAll(/[\ufffe\uffff]/g, '\ufffd')
    .replaceAll(/[<>&"\n\r\t]/g, (character) => `&#${character.charCodeAt(0)};`)
}

function caseXml({ name, failure, remarks }: Case): string {
  const message = escaped(failure?.message ?? '')
  const inner = [
    failure ? `<failure type="${failure.type}" message="${message}">${message}</failure>` : '',
    remarks.length > 0 ? `<system-out>${escaped(remarks.join('\n'))}</system-out>` : '',
  ].join('')
  return `    <testcase classname="toolwatch" name="${escaped(name)}">${inner}</testcase>`
}

/** A case for the Check and one for each Tool. They fail exactly when the command does. */
export function junitXml(check: Check, offences: Offence[], failOn: Condition[]): string {
  const byTool = Map.groupBy(offences, ({ tool }) => tool)
  const warnings = new Map(check.tools.map((tool) => [tool.native_tool_name, tool.warnings]))
  const failure = check.failure && {
    type: check.failure.stage,
    message: `${check.failure.message} ${check.failure.next_step}`,
  }
  const cases: Case[] = [{ name: 'Check', failure: failure ?? undefined, remarks: check.warnings }]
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
  const failures = cases.filter((each) => each.failure).length
  const seconds = (check.duration_ms / SECOND).toFixed(3)
  const totals = `tests="${cases.length}" failures="${failures}" errors="0" time="${seconds}"`
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals}>`,
    `  <testsuite name="toolwatch check" ${totals}>`,
    ...cases.map(caseXml),
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n')
}
