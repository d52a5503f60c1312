import { SECOND } from '../../../shared/time.ts'
import { draft } from './messages.ts'
import { keepOpen } from './reconnect.ts'
import type { Session } from './session.ts'
import type { UpstreamOptions } from './types.ts'

/** An announcement during a listing, or this soon after, may have been caused by it. */
const ECHO_MS = SECOND
/** Listings in a row that may set off another one without finding anything new. */
const MOST_ECHOES = 2

const LISTEN = draft('subscriptions/listen', { notifications: { toolsListChanged: true } }, true)

/** Passes on a server's `list_changed`, except from one that announces whenever it is listed. */
export class Announcements {
  readonly #options: UpstreamOptions
  #listings = 0
  #listedAt = -Infinity
  #listedBytes = -1
  #echoed = false
  #echoes = 0

  constructor(options: UpstreamOptions) {
    this.#options = options
  }

  listingStarts(): void {
    this.#listings++
    this.#echoes = this.#echoed ? this.#echoes + 1 : 0
    this.#echoed = false
  }

  listingEnds(bytes: number): void {
    this.#listings--
    this.#listedAt = this.#options.clock.elapsed()
    if (bytes !== this.#listedBytes) this.#echoes = 0
    this.#listedBytes = bytes
  }

  #announced(): void {
    const { clock, onStale } = this.#options
    this.#echoed = this.#listings > 0 || clock.elapsed() - this.#listedAt < ECHO_MS
    if (!this.#echoed || this.#echoes < MOST_ECHOES) onStale?.()
  }

  follow({ channel, greeting, modern, ended }: Session): void {
    if (!this.#options.onStale) return
    let missed = false
    channel.onNotification = (method) => {
      const resumed = missed && method === 'notifications/subscriptions/acknowledged'
      if (resumed) missed = false
      if (resumed || method === 'notifications/tools/list_changed') this.#announced()
    }
    if (!modern) return channel.transport.listen?.()
    if (!greeting.announcesChanges) return
    const stop = keepOpen(this.#options.clock, (again) => {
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
}
