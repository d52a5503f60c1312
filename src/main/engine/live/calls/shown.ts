import type { Target } from '../../../../shared/contract/target.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import { CANCELLED, type Ending } from './classify.ts'
import type { CallRequest } from './request.ts'

/** What a person's answer to a held Call rests on, besides the Call's own text. */
export interface Shown {
  /** The catalog's, and that of the session's own server. */
  definitionId: number | undefined
  listedId: number | undefined
  /** Each edit of a Source's target makes a new object. */
  target: Target | null | undefined
  tokenHash: string | null
}

export function shownOf(catalog: Catalog, { route, agent, listedNow }: CallRequest): Shown {
  return {
    definitionId: route && catalog.toolsOf(route.source).get(route.nativeName)?.definitionId,
    listedId: listedNow?.()?.definitionId,
    target: route?.source.target,
    tokenHash: agent.tokenHash,
  }
}

function outdated(detail: string): Ending {
  return { outcome: 'blocked', reason: 'not_answered', sent: false, detail }
}

/** How a held Call ends if it would no longer do what was shown, or has lost its client. */
export function changeSince(
  shown: Shown,
  catalog: Catalog,
  request: CallRequest,
): Ending | undefined {
  const now = shownOf(catalog, request)
  if (request.session?.ended || now.tokenHash !== shown.tokenHash) return CANCELLED
  if (now.target !== shown.target) return outdated('Its Connection was edited while it was held.')
  const isRelisted =
    now.listedId !== undefined && now.listedId !== (shown.listedId ?? shown.definitionId)
  if (isRelisted || now.definitionId !== shown.definitionId)
    return outdated('The Tool’s definition changed while it was held.')
  return undefined
}

/** What goes to the server besides the arguments, as the text of one object. */
export function extrasOf({ meta, requester }: CallRequest): string | undefined {
  const members = JSON.stringify({ _meta: meta, task: requester?.task }).slice(1, -1)
  const all = [members, requester?.inputs?.slice(0, -1)].filter(Boolean).join()
  return all ? `{${all}}` : undefined
}
