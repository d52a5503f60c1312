import type { TestResult } from '../../shared/contract/test-files.ts'
import { type JunitCase, junitReport, type JunitSuite } from '../junit.ts'
import { writeNamedFile } from '../write-file.ts'
import { failureRows } from './view.ts'

async function caseOf(result: TestResult): Promise<JunitCase> {
  const { name, file, line, duration_ms: durationMs, stderr, failures } = result
  const [first] = failures
  const detail = (await failureRows(result)).map(([text]) => text).join('\n')
  const failure = first && { type: 'test', message: `${first.step}: ${first.message}`, detail }
  return { name, file, line: first?.line ?? line, durationMs, stderr, failure }
}

/** A suite for each file, and a case for each test. */
export async function writeJunit(path: string, results: TestResult[]): Promise<void> {
  const suites: JunitSuite[] = []
  for (const [file, own] of Map.groupBy(results, (result) => result.file)) {
    const durationMs = own.reduce((sum, { duration_ms }) => sum + duration_ms, 0)
    const cases = await Promise.all(own.map(caseOf))
    suites.push({ name: file, className: file, durationMs, cases })
  }
  await writeNamedFile(path, junitReport(suites))
}
