import { notificationMessage } from '../../../../mcp/messages.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import type {
  RequestInFlight,
  Upstream,
  UpstreamCall,
  UpstreamOptions,
  UpstreamRequest,
} from '../types.ts'
import { followAnnouncements } from './announcements.ts'
import { Flight } from './flight.ts'
import { readListing, readPages, withMaskedFailure } from './listing.ts'
import type { ServerSession } from './server-session.ts'
import { SessionKeeper } from './session-keeper.ts'

export function createUpstream(options: UpstreamOptions): Upstream {
  const keeper = new SessionKeeper(options, (session) => {
    followAnnouncements(session, options)
    options.onOpen?.()
  })
  const drained = Promise.withResolvers<void>()
  let running = 0
  let retiring = false

  function onEnd(): void {
    if (--running === 0 && retiring) drained.resolve()
  }

  const context = { options, keeper, onEnd }
  function start(wanted: UpstreamCall | UpstreamRequest): RequestInFlight {
    if ('method' in wanted && methodRow(wanted.method)?.lasting) {
      const lasting = new Flight(wanted, { ...context, onEnd() {} })
      lasting.pause()
      return lasting
    }
    running++
    return new Flight(wanted, context)
  }

  async function allowedSession(): Promise<ServerSession> {
    const session = await keeper.open()
    const breach = session.breach(options.contract())
    if (breach) throw breach
    return session
  }

  return {
    get connected() {
      return (keeper.ready ?? keeper.opening) !== undefined
    },
    get busy() {
      return running > 0 || keeper.opening !== undefined
    },
    get greeting() {
      return keeper.ready?.greeting
    },
    get announcing() {
      return keeper.ready?.announcing
    },
    greet: async () => (await withMaskedFailure(allowedSession(), options)).greeting,
    list: (wanted = {}) => withMaskedFailure(readListing(keeper, options, wanted), options),
    listAll: (name) => withMaskedFailure(readPages(keeper, options, name), options),
    call: start,
    request: start,
    async notify(method, params) {
      const session = keeper.ready
      if (!session || session.breach(options.contract())) return false
      const headers = session.drafts.headers(method, params ?? {})
      return session.channel.tell(notificationMessage(method, params), headers)
    },
    async retire() {
      retiring = true
      if (running > 0) await drained.promise
      await keeper.close()
    },
    close: () => keeper.close(),
  }
}
