import type { Clock } from '../../base/clock.ts'
import { draft } from '../messages.ts'
import { keepOpen } from '../reconnect.ts'
import type { Session } from './session.ts'

const LISTEN = draft('subscriptions/listen', { notifications: { toolsListChanged: true } }, true)

/** Calls `onStale` whenever the server's list may have changed, for as long as the session lasts. */
export function followAnnouncements(session: Session, clock: Clock, onStale: () => void): void {
  const { channel, greeting, modern, ended } = session
  let missed = false
  channel.onNotification = (method) => {
    const resumed = missed && method === 'notifications/subscriptions/acknowledged'
    if (resumed) missed = false
    if (resumed || method === 'notifications/tools/list_changed') onStale()
  }
  if (!modern) return channel.transport.listen?.()
  if (!greeting.announcesChanges) return
  const stop = keepOpen(clock, (again) => {
    channel.send(LISTEN, (reply, { sent }) => {
      const refused =
        reply.kind === 'fault' ? reply.fault.ending === 'refused' : reply.kind === 'error'
      // A server that could not be reached may have come back with other Tools.
      missed ||= !sent
      if (!refused && !channel.gone) again()
    })
  })
  void ended.then(stop)
}
