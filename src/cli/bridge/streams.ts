import { memberText } from '../../mcp/json.ts'
import { SECOND } from '../../shared/time.ts'
import { pause } from './engine-link.ts'
import type { Ending, Exchange, Gateway } from './gateway.ts'
import { isAnswer, LIST_CHANGED, mirroredHeaders, type Message } from './message.ts'

type Write = (message: string) => void

const FIRST_RETRY_MS = 50
const LAST_RETRY_MS = SECOND
const ACKNOWLEDGED = '"notifications/subscriptions/acknowledged"'

/**
 * Reopens a stream whenever it ends, until it is refused or aborted. It never starts an engine:
 * that would undo a quit, and race the app for the folder during a hand-over.
 */
async function keepOpen(gateway: Gateway, exchange: Exchange): Promise<Ending> {
  let rest = FIRST_RETRY_MS
  while (!exchange.signal?.aborted) {
    const url = await gateway.link.find()
    const opened = Date.now()
    const ending = url === undefined ? undefined : await gateway.send(url, exchange)
    if (ending?.kind === 'refused') return ending
    gateway.link.forget()
    rest = Date.now() - opened > LAST_RETRY_MS ? FIRST_RETRY_MS : Math.min(rest * 2, LAST_RETRY_MS)
    await pause(rest)
  }
  return { kind: 'done' }
}

/** The GET stream of revisions before 2026-07-28. The list may have changed while it was down. */
export function followSession(
  gateway: Gateway,
  headers: Record<string, string>,
  signal: AbortSignal,
  write: Write,
): Promise<Ending> {
  let openings = 0
  return keepOpen(gateway, {
    method: 'GET',
    headers,
    signal,
    onMessage: write,
    onOpen() {
      if (openings++ > 0) write(JSON.stringify({ jsonrpc: '2.0', method: LIST_CHANGED }))
    },
  })
}

/** A `subscriptions/listen`, which the client sees as one stream across engines. */
export async function followSubscription(
  gateway: Gateway,
  message: Message,
  signal: AbortSignal,
  write: Write,
): Promise<Ending> {
  const meta = `{"io.modelcontextprotocol/subscriptionId":${message.ids[0]}}`
  const failed = new AbortController()
  let acknowledged = false
  await gateway.link.reach()
  return keepOpen(gateway, {
    method: 'POST',
    headers: mirroredHeaders(message),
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
        write(`{"jsonrpc":"2.0","method":"${LIST_CHANGED}","params":{"_meta":${meta}}}`)
      }
    },
  })
}
