import type { TrafficMessage } from '../contract/traffic.ts'
import { KIB, MIB } from '../limits.ts'
import { payloadValue } from '../payload.ts'
import { formatDuration } from './durations.ts'

export const CUT = 'Only the start of this message was kept.'

/** "86 B", "1.2 KiB", "3 MiB". */
export function formatSize(bytes: number): string {
  if (bytes < KIB) return `${bytes} B`
  const [size, unit] = bytes < MIB ? [KIB, 'KiB'] : [MIB, 'MiB']
  return `${Number((bytes / size).toFixed(1))} ${unit}`
}

/** A message and its reply together. Empty where there is no body. */
export function trafficSize({ kind, direction, bytes, reply_bytes }: TrafficMessage): string {
  const total = bytes + (reply_bytes ?? 0)
  return total === 0 || (direction === null && kind !== 'stderr') ? '' : formatSize(total)
}

/** What a message is called in a list: `tools/call`, `POST /token`, `stderr`. */
export function trafficTitle({ kind, method, http_method, http_url }: TrafficMessage): string {
  if (method !== null) return method
  if (http_method !== null) return `${http_method} ${URL.parse(http_url ?? '')?.pathname ?? ''}`
  if (kind === 'stray') return 'stray output'
  return kind === 'oauth' ? 'OAuth' : kind
}

/** "200", "401", "error", "no answer". Empty for what expects no answer. */
export function trafficStatus({ state, http_status }: TrafficMessage): string {
  const saysAll = state === 'answered' || (http_status ?? 0) >= 300
  if (http_status !== null && saysAll) return String(http_status)
  const words = { waiting: 'waiting', answered: 'ok', error: 'error', unanswered: 'no answer' }
  return state === null ? '' : words[state]
}

/** In a handshake that ended well, a refusal only told which era the server speaks. */
export function isOfGoodHandshake({ kind, handshake, revision }: TrafficMessage): boolean {
  return kind !== 'stray' && handshake && revision !== null
}

/** What went wrong, or else what was said. */
export function trafficDetail({ kind, problem, summary }: TrafficMessage): string {
  return kind === 'stray' ? summary : (problem ?? summary)
}

export function trafficArrow({ direction }: Pick<TrafficMessage, 'direction'>): string {
  return direction === null ? ' ' : { sent: '→', received: '←' }[direction]
}

export function headerLines(headers: TrafficMessage['request_headers']): string[] {
  return Object.entries({ ...headers }).map(([name, value]) => `${name}: ${value}`)
}

/** A whole message as plain text: `>` marks what Toolwatch sent, and `<` what it received. */
export function trafficText(message: TrafficMessage, at = message.at): string {
  const { direction, duration_ms, http_method, http_status, text, reply } = message
  const head = [
    at,
    `${message.session} (${message.session_id})`,
    trafficTitle(message),
    trafficStatus(message),
    duration_ms !== null && formatDuration(duration_ms),
    trafficSize(message),
  ]
  const [first, second] = direction === 'received' ? ['< ', '> '] : [direction ? '> ' : '', '< ']
  const marked = (mark: string, parts: (string | false | null)[]): string[] =>
    parts.flatMap((part) => (part ? part.split(/\r?\n/).map((line) => mark + line) : []))
  return [
    head.filter(Boolean).join('  '),
    ...marked(first, [
      http_method && `${http_method} ${message.http_url}`,
      ...headerLines(message.request_headers),
      text,
    ]),
    ...marked(second, [
      http_status !== null && `HTTP ${http_status}`,
      ...headerLines(message.response_headers),
      reply,
    ]),
    ...marked('! ', [reply === null && message.problem, message.cut && CUT]),
  ].join('\n')
}

/** The form of `--json` and of an export, where a message is its own JSON with every digit. */
export function exportedTraffic(messages: readonly TrafficMessage[]): { messages: object[] } {
  const valueOf = (text: string | null): unknown =>
    text?.trimStart().startsWith('{') ? payloadValue(text) : text
  return {
    messages: messages.map(({ text, reply, ...rest }) => ({
      ...rest,
      message: rest.kind === 'stderr' ? text : valueOf(text),
      reply: valueOf(reply),
    })),
  }
}
