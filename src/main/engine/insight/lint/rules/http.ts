import { ERROR_CODE } from '../../../../../mcp/errors.ts'
import { EVENT_STREAM_TYPE, HEADER, JSON_TYPE } from '../../../../../mcp/headers.ts'
import { notificationMessage } from '../../../../../mcp/messages.ts'
import { isTemporary } from '../../../upstream/fault.ts'
import type { StreamableTransport } from '../../../upstream/http/streamable.ts'
import { isExcused } from '../probes/answers.ts'
import { type HttpProbe, type HttpReply, probeHttp } from '../probes/http.ts'
import { NO_SUCH_REVISION } from './requests.ts'
import { type Breach, error, idleMethod, type OverHttp, warning } from './rule.ts'

/** A name that can never be registered. It is only written in a header. */
const FOREIGN_ORIGIN = 'https://toolwatch-lint.invalid'
/** Far from the ids of the session's other requests, since none may be used twice. */
let lastId = 1_000_000

function transportOf({ prober }: OverHttp): StreamableTransport {
  return prober.channel.transport as StreamableTransport
}

/** A harmless request in lint's own session, with some of its headers changed. */
function send(seen: OverHttp, probe: HttpProbe = {}): Promise<HttpReply | undefined> {
  if (seen.prober.channel.gone) return Promise.resolve(undefined)
  const draft = seen.prober.draft(idleMethod(seen))
  const usual = [...transportOf(seen).sessionHeaders, ...draft.headers]
  const pairs = usual.flatMap((name, at) => (at % 2 === 0 ? [[name, usual[at + 1]] as const] : []))
  return probeHttp(seen.server, {
    ...(!probe.method && { body: draft.body(++lastId) }),
    ...probe,
    headers: { ...Object.fromEntries(pairs), ...probe.headers },
  })
}

/** The same, unless the response is about rights or load. */
async function judged(seen: OverHttp, probe?: HttpProbe): Promise<HttpReply | undefined> {
  const reply = await send(seen, probe)
  if (!reply || !isExcused(reply.status)) return reply
  return seen.patience.doubt(`The server answered HTTP ${reply.status}.`)
}

function typeOf(reply: HttpReply): string {
  return reply.header('content-type').split(';')[0]?.trim().toLowerCase() ?? ''
}

export async function* origin(seen: OverHttp): AsyncIterable<Breach> {
  const headers = { origin: FOREIGN_ORIGIN }
  const reply = await (seen.prober.channel.transport.kind === 'sse'
    ? probeHttp(seen.server, { method: 'GET', headers })
    : send(seen, { headers }))
  if (!reply || reply.status === 403) return
  const { status } = reply
  if (isTemporary(status)) return seen.patience.doubt(`The server answered HTTP ${status}.`)
  if (status < 300) {
    yield error('origin', ['http', 'origin'], {
      message: `The server accepted a request with the Origin ${FOREIGN_ORIGIN}, so any web page may try to use it from a visitor’s browser.`,
      fix: 'Answer HTTP 403 when a request has an Origin that is not on a list of your own. Let one without an Origin pass.',
    })
  } else if (seen.revision >= '2025-11-25') {
    yield error('origin', ['http', 'origin'], {
      message: `The server refused a foreign Origin with HTTP ${status}.`,
      fix: 'Refuse it with HTTP 403.',
    })
  }
}

export async function* contentType(seen: OverHttp): AsyncIterable<Breach> {
  const reply = await judged(seen)
  if (reply?.status !== 200 || [JSON_TYPE, EVENT_STREAM_TYPE].includes(typeOf(reply))) return
  yield error('posting', ['http', 'content-type'], {
    message: `A reply came with the Content-Type "${seen.quote(typeOf(reply))}".`,
    fix: `Send replies as ${JSON_TYPE} or ${EVENT_STREAM_TYPE}.`,
  })
}

export async function* notification(seen: OverHttp): AsyncIterable<Breach> {
  const body = notificationMessage('notifications/cancelled', { requestId: ++lastId })
  const reply = await judged(seen, { body })
  if (!reply || reply.status >= 400 || (reply.status === 202 && reply.text === '')) return
  yield error('posting', ['http', 'notification'], {
    message: `A notification was accepted with HTTP ${reply.status}${reply.text && ' and a body'}.`,
    fix: 'Answer a notification with HTTP 202 and no body.',
  })
}

export async function* getStream(seen: OverHttp): AsyncIterable<Breach> {
  const reply = await judged(seen, { method: 'GET', mayStream: true })
  if (!reply || reply.status === 405) return
  if (reply.status === 200 && typeOf(reply) === EVENT_STREAM_TYPE) return
  yield error('listening', ['http', 'GET'], {
    message: `A GET was answered with HTTP ${reply.status} and no stream of events.`,
    fix: `Open a stream (${EVENT_STREAM_TYPE}), or answer HTTP 405 if the server has none.`,
  })
}

export async function* versionHeader(seen: OverHttp): AsyncIterable<Breach> {
  const reply = await judged(seen, { headers: { [HEADER.revision]: NO_SUCH_REVISION } })
  if (!reply || reply.status === 400) return
  yield error('versionHeader', ['http', HEADER.revision], {
    message: `A request with MCP-Protocol-Version: ${NO_SUCH_REVISION} was answered with HTTP ${reply.status}.`,
    fix: 'Answer HTTP 400 when that header names a revision that the server does not speak.',
  })
}

const MISMATCHES = [
  [HEADER.method, 'tools/list', 'whose Mcp-Method differs from its body'],
  [HEADER.method, undefined, 'without Mcp-Method'],
] as const

export async function* mirroredHeaders(seen: OverHttp): AsyncIterable<Breach> {
  for (const [name, value, which] of MISMATCHES) {
    const reply = await judged(seen, { headers: { [name]: value } })
    if (!reply || (reply.status === 400 && reply.error.code === ERROR_CODE.headerMismatch)) continue
    const { code } = reply.error
    yield error('mirroredHeaders', ['http', name], {
      message: `A request ${which} was answered with HTTP ${reply.status}${typeof code === 'number' ? ` and error ${code}` : ''}.`,
      fix: `Compare the headers with the body, and answer HTTP 400 with error ${ERROR_CODE.headerMismatch} if they differ.`,
    })
  }
}

/** It ends the session, so no request can follow it. */
export async function* session(seen: OverHttp): AsyncIterable<Breach> {
  const { sessionId } = transportOf(seen)
  if (sessionId === undefined) return
  const path = ['http', HEADER.session]
  if (/[^!-~]/.test(sessionId)) {
    yield error('sessions', path, {
      message: 'The session’s id has a character that is not visible ASCII.',
      fix: 'Use a random UUID, or another id without spaces.',
    })
  }
  const without = await judged(seen, { headers: { [HEADER.session]: undefined } })
  if (without && without.status > 400) {
    yield warning('sessions', path, {
      message: `A request without the session’s id was answered with HTTP ${without.status}.`,
      fix: 'Answer it with HTTP 400.',
    })
  }
  const deleted = await send(seen, { method: 'DELETE' })
  const after = deleted && deleted.status < 300 ? await judged(seen) : undefined
  if (!after || after.status === 404) return
  yield after.status < 300
    ? warning('sessions', path, {
        message: 'The server agreed to end a session, and then still served it.',
        fix: 'Forget the session on DELETE, or answer DELETE with HTTP 405.',
      })
    : error('sessions', path, {
        message: `A request in a session that had ended was answered with HTTP ${after.status}.`,
        fix: 'Answer HTTP 404 for a session that the server does not know. Only that makes clients start a new one.',
      })
}
