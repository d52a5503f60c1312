import { Announcements } from './announcements.ts'
import { Call } from './call.ts'
import { readListing } from './listing.ts'
import { Sessions } from './sessions.ts'
import type { Upstream, UpstreamOptions } from './types.ts'

export function createUpstream(options: UpstreamOptions): Upstream {
  const announcements = new Announcements(options)
  const sessions = new Sessions(options, (session) => announcements.follow(session))
  const drained = Promise.withResolvers<void>()
  let running = 0
  let retiring = false

  function onEnd(): void {
    if (--running === 0 && retiring) drained.resolve()
  }

  const context = { options, sessions, announcements, onEnd }
  return {
    list: () => readListing(context),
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
