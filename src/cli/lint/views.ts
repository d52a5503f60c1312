import type { LintFinding, LintReport } from '../../shared/contract/lint.ts'
import { isError, lintExtent, lintVerdict } from '../../shared/words/lint.ts'
import { junitReport, type JunitCase } from '../junit.ts'
import { line, lines, paint, type Text } from '../text.ts'

function details({ message, fix, section }: LintFinding): string[] {
  return [...message.split('\n'), `Fix: ${fix}`, section]
}

function findingText(finding: LintFinding): Text {
  const { level, rule, pointer, section } = finding
  return lines(
    line(paint(isError(finding) ? 'bad' : 'warn', level), ' ', paint('strong', rule), ' ', pointer),
    ...details(finding).map((text) => line('  ', text === section ? paint('faint', text) : text)),
    '',
  )
}

export function lintText(report: LintReport): Text {
  const tone = report.findings.some(isError) ? 'bad' : 'good'
  return lines(
    ...report.findings.map(findingText),
    line(paint(tone, `${lintVerdict(report)}: `), lintExtent(report)),
  )
}

function written(finding: LintFinding): string {
  return [`${finding.level} ${finding.pointer}`, ...details(finding)].join('\n')
}

/** A case for each rule that was applied. They fail exactly when the command does. */
export function lintJunit({ rules, findings, duration_ms }: LintReport): string {
  const cases = rules.map((name): JunitCase => {
    const { error: errors = [], warning: warnings = [] } = Object.groupBy(
      findings.filter(({ rule }) => rule === name),
      ({ level }) => level,
    )
    const detail = errors.map(written).join('\n\n')
    const failure = errors[0] && { type: name, message: errors[0].message, detail }
    return { name, failure, remarks: warnings.map(written) }
  })
  return junitReport([{ name: 'toolwatch lint', durationMs: duration_ms, cases }])
}
