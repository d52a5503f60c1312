import { announces, CHANGING_LISTS, listSwitches } from '../../../../mcp/capabilities.ts'
import { ERAS } from '../../../../mcp/eras.ts'
import type { Method } from '../../../../mcp/methods.ts'
import { keepOpen } from '../reconnect.ts'
import type { Outgoing, RpcReply } from '../transport.ts'
import type { UpstreamOptions } from '../types.ts'
import { isTurnedDown } from './refusals.ts'
import type { ServerSession } from './server-session.ts'

const ACKNOWLEDGED: Method = 'notifications/subscriptions/acknowledged'
const LIST_CHANGED: Method = 'notifications/tools/list_changed'

function isWorthRepeating(reply: RpcReply, request: Outgoing): boolean {
  if (reply.kind === 'fault' && reply.fault.reason !== 'refused') return true
  return reply.kind !== 'error' && !isTurnedDown({ request, reply })
}

/**
 * Keeps open the stream on which the server speaks unasked, for as long as the session lasts, and
 * calls `onStale` whenever its list may have changed.
 */
export function followAnnouncements(session: ServerSession, options: UpstreamOptions): void {
  const { clock, listener, onStale } = options
  const { channel, drafts, era, greeting, ended } = session
  const acknowledged = Promise.withResolvers<void>()
  let missed = false
  channel.onNotification = (method) => {
    if (method === ACKNOWLEDGED) acknowledged.resolve()
    const resumed = missed && method === ACKNOWLEDGED
    if (resumed) missed = false
    if (resumed || method === LIST_CHANGED) onStale?.()
  }
  const { hasSessions } = ERAS[era]
  if (hasSessions && (onStale || listener)) channel.transport.listen?.()
  // Resources are in no catalog, so only a client or the Playground wants to hear of them.
  const lists = CHANGING_LISTS.filter(
    (list) =>
      announces(greeting.capabilities, list) &&
      (options.client ?? (onStale && (list !== 'resources' || options.capabilities))),
  )
  if (hasSessions || lists.length === 0) return
  session.announcing = acknowledged.promise
  const listen = drafts.own('subscriptions/listen', { notifications: listSwitches(lists) })
  const stop = keepOpen(clock, (again) => {
    channel.send(listen, {
      onReply(reply, request) {
        acknowledged.resolve()
        // A server that could not be reached may have come back with other Tools.
        missed ||= !request.sent
        if (isWorthRepeating(reply, request) && !channel.gone) again()
      },
    })
  })
  void ended.then(stop)
}
