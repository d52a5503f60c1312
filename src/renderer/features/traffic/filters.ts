import type { Input } from '../../../shared/contract/index.ts'
import type { TrafficMessage } from '../../../shared/contract/traffic.ts'

export type Query = Input<'traffic.list'>

export const SHOWN = {
  all: { label: 'Everything', query: {} },
  problems: { label: 'Problems', query: { problems: true } },
  requests: { label: 'Requests', query: { kinds: ['request'] } },
  notifications: { label: 'Notifications', query: { kinds: ['notification'] } },
  logs: { label: 'Logs', query: { kinds: ['log'] } },
  stderr: { label: 'stderr', query: { kinds: ['stderr', 'stray', 'note'] } },
  oauth: { label: 'OAuth', query: { kinds: ['oauth'] } },
} satisfies Record<string, { label: string; query: Query }>

export type SessionFilter = Pick<TrafficMessage, 'session' | 'session_id'>

export interface Filters {
  words: string
  show: keyof typeof SHOWN
  session: SessionFilter | undefined
}

export const NO_FILTERS: Filters = { words: '', show: 'all', session: undefined }

/** The Call that the view can be narrowed to. */
export interface CallFilter {
  id: string
  on: boolean
  toggle: () => void
}

export function queryOf(source: string, filters: Filters, call: CallFilter | undefined): Query {
  return {
    source,
    call: call?.on ? call.id : undefined,
    query: filters.words.trim() || undefined,
    session_id: filters.session?.session_id,
    ...SHOWN[filters.show].query,
  }
}
