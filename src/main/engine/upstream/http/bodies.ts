import type { Transform } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { createParser } from 'eventsource-parser'
import { oversizeFault, protocolFault, type Fault } from '../fault.ts'

/** Takes a response's body. */
export interface Body {
  data(chunk: Buffer): void
  end(): void
}

export type OnFault = (fault: Fault) => void

const BYTE_ORDER_MARK = 0xfeff

/** A body that is decoded once, when all of it has come. */
export function wholeBody(limit: number, onText: (text: string) => void, onOver: OnFault): Body {
  let chunks: Buffer[] = []
  let bytes = 0
  return {
    data(chunk) {
      bytes += chunk.length
      if (bytes <= limit) return void chunks.push(chunk)
      chunks = []
      onOver(oversizeFault(limit))
    },
    end() {
      if (bytes > limit) return
      const text = ((chunks.length === 1 && chunks[0]) || Buffer.concat(chunks, bytes)).toString()
      onText(text.charCodeAt(0) === BYTE_ORDER_MARK ? text.slice(1) : text)
    },
  }
}

/** Where a stream of events may be taken up again. */
export interface Bookmark {
  lastEventId?: string
  retryMs?: number
}

export interface EventListener {
  bookmark: Bookmark
  limit: number
  /** Whether the limit is on each event, because the stream itself is meant to have no end. */
  lasting: boolean
  onEvent(data: string, type: string): void
  onEnd(): void
  onFault: OnFault
}

export function eventBody(listener: EventListener): Body {
  const { bookmark, limit, lasting } = listener
  const decoder = new StringDecoder()
  let bytes = 0
  let over = false
  let endsInReturn = false
  function overflow(): void {
    over = true
    listener.onFault(oversizeFault(limit))
  }
  const parser = createParser({
    maxBufferSize: lasting ? limit + 'data: '.length : undefined,
    onId: (id) => (bookmark.lastEventId = id || undefined),
    onRetry: (ms) => (bookmark.retryMs = ms),
    onError: ({ type }) => type === 'max-buffer-size-exceeded' && overflow(),
    onEvent({ data, event }) {
      if (lasting && Buffer.byteLength(data) > limit) overflow()
      else if (data.trim()) listener.onEvent(data, event ?? 'message')
    },
  })
  return {
    data(chunk) {
      if (over) return
      const room = lasting ? chunk.length : limit - bytes
      bytes += chunk.length
      const text = decoder.write(chunk.length > room ? chunk.subarray(0, room) : chunk)
      if (text) {
        parser.feed(text)
        endsInReturn = text.endsWith('\r')
      }
      if (chunk.length > room) overflow()
    },
    end() {
      // The parser holds back a carriage return until it knows that no line feed follows.
      if (!over && endsInReturn) parser.feed('\n')
      if (!over) listener.onEnd()
    },
  }
}

/** By name in node:zlib, which is loaded only for a server that compresses. */
export const DECOMPRESSORS = new Map<
  string,
  'createUnzip' | 'createBrotliDecompress' | 'createZstdDecompress'
>([
  ['gzip', 'createUnzip'],
  ['x-gzip', 'createUnzip'],
  ['deflate', 'createUnzip'],
  ['br', 'createBrotliDecompress'],
  ['zstd', 'createZstdDecompress'],
])

/** Feeds `body` with what `decompressor` makes of the bytes, so that limits count decoded ones. */
export function decompressed(decompressor: Transform, body: Body, onFault: OnFault): Body {
  decompressor
    .on('data', (chunk: Buffer) => body.data(chunk))
    .on('end', () => body.end())
    .on('error', ({ message }) =>
      onFault(protocolFault(`The server’s compressed response is damaged: ${message}.`)),
    )
  return { data: (chunk) => void decompressor.write(chunk), end: () => void decompressor.end() }
}
