import type { LintFinding, LintReport } from '../contract/lint.ts'
import { counted, listed } from '../text.ts'
import { formatDuration } from './durations.ts'

export function isError({ level }: Pick<LintFinding, 'level'>): boolean {
  return level === 'error'
}

/** "2 errors, 1 warning". */
export function lintVerdict({ errors, warnings }: LintReport): string {
  if (errors + warnings === 0) return 'No findings'
  const ofErrors = errors > 0 ? counted(errors, 'error') : 'No errors'
  return warnings > 0 ? `${ofErrors}, ${counted(warnings, 'warning')}` : ofErrors
}

/** "14 rules in 0.4 s, MCP 2025-11-25". */
export function lintExtent({ rules, duration_ms, protocol_versions }: LintReport): string {
  const spoken = protocol_versions.length > 0 ? `, MCP ${listed(protocol_versions)}` : ''
  return `${counted(rules.length, 'rule')} in ${formatDuration(duration_ms)}${spoken}`
}
