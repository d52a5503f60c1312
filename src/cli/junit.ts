import { revealed } from '../shared/invisible.ts'
import { SECOND } from '../shared/time.ts'

export interface JunitCase {
  name: string
  /** `detail` is the failure's body, which is otherwise its message. */
  failure?: { type: string; message: string; detail?: string }
  /** Why the case did not run. */
  skipped?: string
  remarks?: string[]
  stderr?: string
  durationMs?: number
  file?: string
  line?: number
}

export interface JunitSuite {
  name: string
  durationMs: number
  cases: JunitCase[]
  /** What CI pages group the cases by. It is `toolwatch` unless given. */
  className?: string
}

type Attributes = Record<string, string | number | undefined>

/** XML cannot hold control characters or noncharacters at all, not even as references. */
function escaped(text: string): string {
  return revealed(text)
    .replaceAll(/[\ufffe\uffff]/g, '\ufffd')
    .replaceAll(/[<>&"\n\r\t]/g, (character) => `&#${character.charCodeAt(0)};`)
}

function element(name: string, attributes: Attributes, inner = ''): string {
  const written = Object.entries(attributes).map(([key, value]) =>
    value === undefined ? '' : ` ${key}="${escaped(String(value))}"`,
  )
  return `<${name}${written.join('')}>${inner}</${name}>`
}

function seconds(ms: number): string {
  return (ms / SECOND).toFixed(3)
}

function totals(cases: JunitCase[], durationMs: number): Attributes {
  return {
    tests: cases.length,
    failures: cases.filter(({ failure }) => failure).length,
    errors: 0,
    skipped: cases.filter(({ skipped }) => skipped !== undefined).length || undefined,
    time: seconds(durationMs),
  }
}

function caseXml(each: JunitCase, classname: string): string {
  const { name, failure, skipped, remarks = [], stderr, durationMs, file, line } = each
  const inner = [
    failure &&
      element(
        'failure',
        { type: failure.type, message: failure.message },
        escaped(failure.detail ?? failure.message),
      ),
    skipped === undefined ? '' : element('skipped', { message: skipped }),
    remarks.length > 0 ? element('system-out', {}, escaped(remarks.join('\n'))) : '',
    stderr ? element('system-err', {}, escaped(stderr)) : '',
  ]
  const time = durationMs === undefined ? undefined : seconds(durationMs)
  return element('testcase', { classname, name, time, file, line }, inner.join(''))
}

function suiteXml({ name, durationMs, cases, className = 'toolwatch' }: JunitSuite): string {
  const inner = cases.map((each) => `\n    ${caseXml(each, className)}`).join('')
  return element('testsuite', { name, ...totals(cases, durationMs) }, `${inner}\n  `)
}

export function junitReport(suites: JunitSuite[]): string {
  const all = totals(
    suites.flatMap(({ cases }) => cases),
    suites.reduce((sum, { durationMs }) => sum + durationMs, 0),
  )
  const inner = suites.map((suite) => `\n  ${suiteXml(suite)}`).join('')
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element('testsuites', all, `${inner}\n`)}\n`
}
