import type { ServerResponse } from 'node:http'
import { onOneLine } from '../../../mcp/json.ts'
import { KIB } from '../../../shared/limits.ts'

export const INVALID_REQUEST = -32_600
export const INVALID_PARAMS = -32_602
export const PARSE_ERROR = -32_700
export const SERVER_ERROR = -32_000

const UNJOINED_LENGTH = 64 * KIB

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache, no-transform',
}

export function errorMessage(idJson: string, code: number, message: string): string {
  return `{"jsonrpc":"2.0","id":${idJson},"error":${JSON.stringify({ code, message })}}`
}

export function refuse(
  res: ServerResponse,
  status: number,
  code: number,
  message: string,
  headers = {},
): void {
  res.writeHead(status, { 'content-type': 'application/json', ...headers })
  res.end(errorMessage('null', code, message))
}

/** The answer to one request: plain JSON, unless something has to be said before it. */
export class Reply {
  readonly res: ServerResponse

  constructor(res: ServerResponse) {
    this.res = res
  }

  /** Turns the answer into an SSE stream, if it is not one yet. */
  stream(): void {
    if (!this.res.headersSent) this.res.writeHead(200, STREAM_HEADERS).flushHeaders()
  }

  /** Dropped while the client is not reading: a notification is never worth unbounded memory. */
  notify(json: string): void {
    this.#write(`event: message\ndata: ${json}\n\n`)
  }

  keepAlive(): void {
    this.#write(':\n\n')
  }

  /** Without `json` the stream just ends, as it must for a cancelled request. */
  end(json?: string): void {
    const { res } = this
    if (res.writableEnded || res.destroyed) return
    if (json === undefined) {
      this.stream()
      res.end()
    } else if (res.headersSent) res.end(`event: message\ndata: ${onOneLine(json)}\n\n`)
    else {
      res.writeHead(200, [
        'content-type',
        'application/json',
        'content-length',
        Buffer.byteLength(json),
      ])
      res.end(json)
    }
  }

  endWithResult(idJson: string, result: string): void {
    const { res } = this
    const start = `{"jsonrpc":"2.0","id":${idJson},"result":`
    if (result.length < UNJOINED_LENGTH || res.headersSent) this.end(`${start}${result}}`)
    else this.endWith([start, result, '}'])
  }

  /** A JSON answer from parts that are too long to be worth joining. */
  endWith(parts: readonly (string | Buffer)[]): void {
    const length = parts.reduce((sum, part) => sum + Buffer.byteLength(part), 0)
    this.res.writeHead(200, ['content-type', 'application/json', 'content-length', length])
    this.res.cork()
    for (const part of parts) this.res.write(part)
    this.res.end()
  }

  #write(text: string): void {
    const { res } = this
    if (res.writableEnded || res.destroyed || res.writableNeedDrain) return
    this.stream()
    res.write(text)
  }
}
