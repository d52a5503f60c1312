import type { Upstream, UpstreamOptions } from '../types.ts'
import { followAnnouncements } from './announcements.ts'
import { Call } from './call.ts'
import { readListing } from './listing.ts'
import { Sessions } from './sessions.ts'

export function createUpstream(options: UpstreamOptions): Upstream {
  const { clock, onStale } = options
  const sessions = new Sessions(options, (session) => {
    if (onStale) followAnnouncements(session, clock, onStale)
  })
  const drained = Promise.withResolvers<void>()
  let running = 0
  let retiring = false

  function onEnd(): void {
    if (--running === 0 && retiring) drained.resolve()
  }

  const context = { options, sessions, onEnd }
  return {
    list: () => readListing(sessions, options),
    call(request) {
      running++
      return new Call(request, context)
    },
    async retire() {
      retiring = true
      if (running > 0) await drained.promise
      await sessions.close()
    },
    close: () => sessions.close(),
  }
}
