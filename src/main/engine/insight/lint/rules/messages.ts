import { eraOf } from '../../../../../mcp/eras.ts'
import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import { methodRow } from '../../../../../mcp/methods.ts'
import { counted } from '../../../../../shared/text.ts'
import type { Heard } from '../probes/transcript.ts'
import { type Breach, error, type Greeted, idleMethod, type Seen, told } from './rule.ts'

export function* stdoutNoise({ transcript: { noise }, quote }: Seen): Iterable<Breach> {
  if (noise.count === 0) return
  const which = noise.count === 1 ? 'is not an MCP message' : 'are not MCP messages. The first'
  yield error('stdio', ['stdout'], {
    message: `The server wrote ${counted(noise.count, 'line')} to stdout that ${which}: ${quote(noise.first)}`,
    fix: 'Log to stderr: console.error in JavaScript, print(…, file=sys.stderr) in Python. Write each message on one line.',
  })
}

/** Finding out a server's era sends it a request that a legacy client never would. */
function isOutOfTurn({ during }: Heard, { revision }: Seen): boolean {
  return (methodRow(during?.method)?.era ?? eraOf(revision)) !== eraOf(revision)
}

/** The body of an HTTP refusal need not have an id, nor be JSON-RPC at all. */
function isRefusal({ message, during }: Heard, { target }: Seen): boolean {
  return target?.type === 'http' && !('result' in message) && (during?.status ?? 400) >= 400
}

function isJudged(heard: Heard, seen: Seen): boolean {
  if (typeof heard.message.method === 'string') return true
  return !isRefusal(heard, seen) && !(isOutOfTurn(heard, seen) && 'error' in heard.message)
}

/** A failure is put down to the id only if the same request works with a number. */
async function* textId(seen: Greeted): AsyncIterable<Breach> {
  const method = idleMethod(seen)
  const answer = await seen.prober.ask(method, {}, { textId: true })
  if (answer.kind === 'result' || answer.kind === 'unknown') return
  if ((await seen.prober.ask(method)).kind !== 'result') return
  yield error('messages', ['requests', method, 'id'], {
    message: `${method} fails when its id is a string. ${told(answer, seen)}`,
    fix: 'Accept both numbers and strings as ids.',
  })
}

export async function* replyId(seen: Seen | Greeted): AsyncIterable<Breach> {
  const { transcript, quote } = seen
  if ('lists' in seen) yield* textId(seen)
  const strays = transcript.strays.filter((heard) => isJudged(heard, seen))
  const [misplaced] = strays.filter(({ during }) => during?.answered === false)
  if (misplaced?.during) {
    const { method, id } = misplaced.during
    const { id: got } = misplaced.message
    const has = got === undefined ? 'no id' : `the id ${quote(JSON.stringify(got))}`
    yield error('responses', ['replies', method, 'id'], {
      message: `The reply to ${method} has ${has}, but the request had ${id}.`,
      fix: 'Copy the request’s id into its reply unchanged, whether it is a number or a string.',
    })
  }
  const [extra] = strays.filter(({ during }) => during?.answered !== false)
  if (extra) {
    yield error('responses', ['replies'], {
      message: `The server sent a reply that no request was waiting for: ${quote(extra.text)}`,
      fix: 'Reply to each request once, and never to a notification, which has no id.',
    })
  }
}

function envelopeFlaw(message: JsonObject, isModern: boolean): string | undefined {
  if (message.jsonrpc !== '2.0') return 'lacks "jsonrpc": "2.0"'
  if (typeof message.method === 'string') {
    if (message.id === null) return 'has a null id, where a notification has none'
    return isModern && 'id' in message
      ? 'is a request, which a server of this revision makes only inside an input_required result'
      : undefined
  }
  const { result, error: failure } = message
  if ('result' in message === 'error' in message) return 'must have one of "result" and "error"'
  if ('result' in message) return isJsonObject(result) ? undefined : 'has no object as its result'
  const isSound =
    isJsonObject(failure) && Number.isInteger(failure.code) && typeof failure.message === 'string'
  return isSound ? undefined : 'has an error without an integer "code" and a string "message"'
}

function judgedSamples(seen: Seen): Heard[] {
  return [...seen.transcript.samples.values()].filter((heard) => isJudged(heard, seen))
}

export function* jsonRpc(seen: Seen): Iterable<Breach> {
  const isModern = seen.prober?.era === 'modern'
  const flaws = Map.groupBy(judgedSamples(seen), ({ message }) => envelopeFlaw(message, isModern))
  for (const [flaw, [first]] of flaws) {
    if (flaw === undefined || !first) continue
    const { method } = first.message
    const isOwn = typeof method === 'string'
    const name = seen.quote(isOwn ? method : (first.during?.method ?? ''))
    yield error('messages', [isOwn ? 'messages' : 'replies', name], {
      message: `${isOwn ? 'The message' : 'The reply to'} ${name} ${flaw}.`,
      fix: 'Write messages as JSON-RPC 2.0 and MCP define them, or let an MCP SDK write them.',
    })
  }
}

export function* resultFields(seen: Greeted): Iterable<Breach> {
  for (const heard of judgedSamples(seen)) {
    const { result } = heard.message
    const method = heard.during?.method ?? ''
    if (!isJsonObject(result) || isOutOfTurn(heard, seen) || !methodRow(method)) continue
    const { resultType = 'complete', ttlMs, cacheScope } = result
    if (typeof result.resultType !== 'string') {
      yield error('responses', ['replies', method, 'result', 'resultType'], {
        message: `The result of ${method} has no "resultType".`,
        fix: 'Add "resultType": "complete" to every finished result.',
      })
    }
    const isHinted =
      typeof ttlMs === 'number' &&
      ttlMs >= 0 &&
      (cacheScope === 'public' || cacheScope === 'private')
    if (isHinted || resultType !== 'complete' || !methodRow(method)?.cacheable) continue
    yield error('caching', ['replies', method, 'result'], {
      message: `The result of ${method} does not say how it may be cached.`,
      fix: 'Add "ttlMs" (0 or more) and "cacheScope" ("public" or "private").',
    })
  }
}
