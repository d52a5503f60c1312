import { memberText } from '../../mcp/json.ts'
import { toolListChanged } from '../../mcp/messages.ts'
import type { Method } from '../../mcp/methods.ts'
import { SECOND } from '../../shared/time.ts'
import { pause } from './engine-link.ts'
import type { TripEnd, Trip, GatewayClient } from './gateway-client.ts'
import { type BridgedMessage, isAnswer } from './message.ts'

type Write = (message: string) => void

const FIRST_RETRY_MS = 50
const LAST_RETRY_MS = SECOND
const ACKNOWLEDGED = JSON.stringify('notifications/subscriptions/acknowledged' satisfies Method)

/**
 * Reopens a stream whenever it ends, until it is aborted or refused for good. It never starts an engine:
 * that would undo a quit, and race the app for the folder during a hand-over.
 */
async function keepOpen(gateway: GatewayClient, trip: Trip): Promise<TripEnd> {
  let rest = FIRST_RETRY_MS
  while (!trip.signal?.aborted) {
    const url = await gateway.link.find()
    const opened = Date.now()
    const end = url === undefined ? undefined : await gateway.send(url, trip)
    if (end?.kind === 'refused' && end.status !== 429 && end.status < 500) return end
    gateway.link.forget()
    rest = Date.now() - opened > LAST_RETRY_MS ? FIRST_RETRY_MS : Math.min(rest * 2, LAST_RETRY_MS)
    await pause(rest)
  }
  return { kind: 'done' }
}

/** A legacy client's GET stream. The list may have changed while it was down. */
export function followSession(
  gateway: GatewayClient,
  headers: Record<string, string>,
  signal: AbortSignal,
  write: Write,
): Promise<TripEnd> {
  let openings = 0
  return keepOpen(gateway, {
    method: 'GET',
    headers,
    signal,
    onMessage: write,
    onOpen() {
      if (openings++ > 0) write(toolListChanged())
    },
  })
}

/** A `subscriptions/listen`, which the client sees as one stream across engines. */
export async function followSubscription(
  gateway: GatewayClient,
  message: BridgedMessage,
  signal: AbortSignal,
  write: Write,
): Promise<TripEnd> {
  const failed = new AbortController()
  let acknowledged = false
  await gateway.link.reach()
  return keepOpen(gateway, {
    method: 'POST',
    headers: message.modernHeaders ?? {},
    body: message.text,
    signal: AbortSignal.any([signal, failed.signal]),
    onMessage(text) {
      if (isAnswer(text)) {
        // A result only says that this engine is stopping.
        if (memberText(text, 'error') === undefined) return
        write(text)
        failed.abort()
      } else if (memberText(text, 'method') !== ACKNOWLEDGED) write(text)
      else if (!acknowledged) {
        acknowledged = true
        write(text)
      } else if (/"toolsListChanged":\s*true/.test(text)) {
        write(toolListChanged(message.id))
      }
    },
  })
}
