import type { TestFailure, TestResult } from '../../shared/contract/test-files.ts'
import { revealed } from '../../shared/invisible.ts'
import { counted, shortened } from '../../shared/text.ts'
import { line, lines, paint, type Text, type TextTone } from '../text.ts'

/** A line of a report, which JUnit takes without its tone. */
type Row = [text: string, tone?: TextTone]

const MOST_LINES = 60
const WIDEST = 2000
const SIGN_TONES: Record<string, TextTone> = { '-': 'good', '+': 'bad' }

function limited(rows: Row[]): Row[] {
  const more = rows.length - MOST_LINES
  const rest: Row[] = more > 0 ? [[`… and ${counted(more, 'more line')}`, 'faint']] : []
  return [...rows.slice(0, MOST_LINES), ...rest]
}

function labelled(label: string, text: string, tone?: TextTone): Row[] {
  const all = (text || '(empty)').split('\n')
  return limited(all.map((it, at) => [(at === 0 ? label : '').padEnd(10) + it, tone]))
}

async function sides({ expected, got }: TestFailure): Promise<Row[]> {
  if (got === null) return []
  if (expected === null) return labelled('got:', got)
  if (expected.includes('\n')) {
    const { structuredPatch } = await import('diff')
    const options = { context: 4, maxEditLength: 2000 }
    const patch = structuredPatch('', '', `${expected}\n`, `${got}\n`, '', '', options)
    const changes = patch?.hunks.flatMap((hunk, at) =>
      at > 0 ? [' …', ...hunk.lines] : hunk.lines,
    )
    const rows = changes?.map((it): Row => [`${it[0]} ${it.slice(1)}`, SIGN_TONES[it.charAt(0)]])
    if (rows?.length) return [['- expected', 'good'], ['+ got', 'bad'], [''], ...limited(rows)]
  }
  return [...labelled('expected:', expected, 'good'), ...labelled('got:', got, 'bad')]
}

/** Where each failure is, what it is, and expected beside got. */
export async function failureRows({ failures }: TestResult): Promise<Row[]> {
  const rows: Row[] = []
  for (const failure of failures) {
    if (rows.length > 0) rows.push([''])
    rows.push([`${failure.file}:${failure.line}: ${failure.step}`, 'strong'])
    rows.push(...failure.message.split('\n').map((it): Row => [it]), ...(await sides(failure)))
  }
  return rows.map(([text, tone]) => [revealed(shortened(text, WIDEST)), tone])
}

export async function resultView(result: TestResult): Promise<Text> {
  const { ok, name, duration_ms, stderr } = result
  const mark = ok ? paint('good', '✓') : paint('bad', '✗')
  const title = line('  ', mark, ` ${name} `, paint('faint', `(${duration_ms} ms)`))
  if (ok) return title
  const tail = stderr.split('\n').slice(-20).join('\n')
  const said: Row[] = stderr ? [[''], ...labelled('stderr:', tail, 'faint')] : []
  const rows = [...(await failureRows(result)), ...said]
  const indented = rows.map(([text, tone]) => text && line('    ', tone ? paint(tone, text) : text))
  return lines(title, '', ...indented, '')
}

export function summaryView(passed: number, failed: number): Text {
  const failures = failed > 0 ? line(', ', paint('bad', `${failed} failed`)) : ''
  return line('\n', paint(failed > 0 ? 'strong' : 'good', `${passed} passed`), failures)
}
