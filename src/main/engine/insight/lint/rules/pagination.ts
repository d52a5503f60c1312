import { ERROR_CODE } from '../../../../../mcp/errors.ts'
import { counted } from '../../../../../shared/text.ts'
import type { List } from '../probes/lists.ts'
import { type Breach, error, type Greeted, told, warning } from './rule.ts'

const NO_SUCH_CURSOR = 'toolwatch-no-such-cursor'
const END_THE_LIST = 'Give each page a new cursor, and leave "nextCursor" out of the last.'

function endOf({ method, pages, cut }: List, seen: Greeted): Breach | undefined {
  const path = ['replies', method, 'result', 'nextCursor']
  const last = pages.at(-1)
  if (!last || last.kind === 'unknown') return undefined
  if (last.kind !== 'result') {
    const message = `Page ${pages.length} of ${method} failed, with the cursor that the server gave. ${told(last, seen)}`
    return pages.length > 1
      ? warning('pagination', path, { message, fix: END_THE_LIST })
      : undefined
  }
  const { nextCursor } = last.value
  if (nextCursor === undefined) return undefined
  const cursor = seen.quote(JSON.stringify(nextCursor))
  if (cut) {
    const message =
      cut === 'repeats'
        ? `${method} gives the cursor ${cursor} a second time, so the list never ends.`
        : `${method} had not ended after ${counted(pages.length, 'page')}. The rest was not linted.`
    return warning('pagination', path, { message, fix: END_THE_LIST })
  }
  return (nextCursor === null ? warning : error)('pagination', path, {
    message: `${method} gives ${cursor} as its cursor, which is not a string. Some clients reject the list for that.`,
    fix: 'Give a string, or leave "nextCursor" out.',
  })
}

export async function* pagination(seen: Greeted): AsyncIterable<Breach> {
  for (const list of seen.lists) {
    const { method, pages } = list
    const breach = endOf(list, seen)
    if (breach) yield breach
    if (breach || pages.length < 2) continue
    const answer = await seen.prober.ask(method, { cursor: NO_SUCH_CURSOR }, { slow: true })
    if (answer.kind === 'unknown') continue
    if (answer.kind === 'error' && answer.code === ERROR_CODE.invalidParams) continue
    yield warning('pagination', ['requests', method, 'cursor'], {
      message: `${method} did not refuse a made-up cursor as invalid. ${told(answer, seen)}`,
      fix: `Answer a cursor that the server did not give with error ${ERROR_CODE.invalidParams}.`,
    })
  }
}
