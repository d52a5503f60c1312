import type { TrafficMessage } from '../../../../shared/contract/traffic.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { SECOND } from '../../../../shared/time.ts'
import type { TrafficKind } from '../../../../shared/traffic.ts'

/** A message in memory or in the store, as far as choosing it goes. */
export interface Found {
  readonly id: number
  readonly at: Instant
  readonly sessionId: string
  readonly callId: number | undefined
  readonly handshake: boolean
  readonly kind: TrafficKind
  readonly state: TrafficMessage['state']
  /** The id of the entry that changed it last. */
  readonly changed: number
  /** False only if it surely lacks the word. That is much quicker to tell than masking it. */
  mayHold(word: RegExp): boolean
  /** Masked, with its headers and at most this many characters of each text. With 0, neither. */
  shown(characters: number): TrafficMessage
}

/** When a Call ran. `until` is Infinity while it runs. */
export interface CallSpan {
  id: number
  since: Instant
  until: Instant
  sent: boolean
}

/** How long before and after a Call its session's other messages count as being around it. */
export const AROUND_MS = SECOND

/**
 * A Call's messages, what its session said meanwhile that belongs to no other Call, and that
 * session's handshake. A Call that never left has no session, so any may hold the cause.
 */
export function aroundCall<One extends Found>(all: readonly One[], call: CallSpan): One[] {
  const sessions = new Set(all.filter((it) => it.callId === call.id).map((it) => it.sessionId))
  if (sessions.size === 0 && call.sent) return []
  return all.filter(({ callId, sessionId, handshake, kind, at }) => {
    if (callId !== undefined) return callId === call.id
    if (handshake && sessions.has(sessionId)) return true
    const isNear = at >= call.since - AROUND_MS && at <= call.until + AROUND_MS
    return isNear && (sessions.has(sessionId) || sessions.size === 0 || kind === 'oauth')
  })
}

export const AT_EACH_END = 50

/** Of a Call with very many messages: the handshake, how it began and how it ended. */
export function endsOf<One extends Found>(found: readonly One[]): One[] {
  const rest = found.filter(({ handshake }) => !handshake)
  const middle = new Set(rest.slice(AT_EACH_END, -AT_EACH_END))
  return found.filter((it) => !middle.has(it)).slice(-3 * AT_EACH_END)
}

/** Both lists as one, oldest first. A message in memory is whole, so it outranks its stored copy. */
export function merged(recent: readonly Found[], kept: readonly Found[]): Found[] {
  const byId = new Map([...kept, ...recent].map((it) => [it.id, it]))
  return [...byId.values()].sort((a, b) => a.id - b.id)
}
