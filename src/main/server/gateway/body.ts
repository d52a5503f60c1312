import type { IncomingMessage, ServerResponse } from 'node:http'
import { nestsDeeperThan } from '../../../mcp/json.ts'
import { LIMITS, MIB } from '../../../shared/limits.ts'
import { INVALID_REQUEST, PARSE_ERROR, refuse, SERVER_ERROR } from './reply.ts'

export interface Body {
  text: string
  value: unknown
}

const utf8 = new TextDecoder('utf-8', { fatal: true })

function refuseTooLarge(req: IncomingMessage, res: ServerResponse): void {
  refuse(res, 413, SERVER_ERROR, `The request is over ${LIMITS.requestBytes / MIB} MiB.`)
  // The rest is thrown away unread, so that the client sees the answer; but not without end.
  let discarded = 0
  req.removeAllListeners('data').removeAllListeners('end')
  req.on('data', (chunk: Buffer) => {
    if ((discarded += chunk.length) > 2 * LIMITS.requestBytes) req.destroy()
  })
}

function parse(bytes: Buffer, res: ServerResponse): Body | undefined {
  try {
    const text = utf8.decode(bytes)
    if (!nestsDeeperThan(text, LIMITS.messageLevels)) return { text, value: JSON.parse(text) }
    refuse(res, 400, INVALID_REQUEST, `The request nests over ${LIMITS.messageLevels} levels.`)
  } catch {
    refuse(res, 400, PARSE_ERROR, 'The request is not valid JSON in UTF-8.')
  }
  return undefined
}

/** Gives a request's JSON to `use`, or refuses the request, naming the limit that it passed. */
export function readBody(
  req: IncomingMessage,
  res: ServerResponse,
  use: (body: Body) => void,
): void {
  if (Number(req.headers['content-length']) > LIMITS.requestBytes) return refuseTooLarge(req, res)
  const chunks: Buffer[] = []
  let length = 0
  req.on('data', (chunk: Buffer) => {
    if ((length += chunk.length) > LIMITS.requestBytes) refuseTooLarge(req, res)
    else chunks.push(chunk)
  })
  req.on('end', () => {
    const body = parse(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks), res)
    chunks.length = 0
    if (body) use(body)
  })
}
