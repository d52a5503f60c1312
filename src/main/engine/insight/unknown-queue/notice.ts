import type { Database } from 'better-sqlite3'
import { counted } from '../../../../shared/text.ts'
import { MINUTE } from '../../../../shared/time.ts'
import { calledName } from '../../../../shared/words/calls.ts'
import type { Clock } from '../../base/clock.ts'
import type { Notices } from '../../base/notices.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { readCalls } from '../call-queries/read-calls.ts'
import { floorTo } from '../tally/buckets.ts'

interface UnknownNoticeDeps {
  db: Database
  clock: Clock
  notices: Notices
  sources: Sources
}

/** At most one notice a minute for each Source: a dying server takes many Calls with it. */
export function announceUnknown(deps: UnknownNoticeDeps, ids: readonly number[]): void {
  for (const [sourceId, calls] of Map.groupBy(readCalls(deps.db, ids), (call) => call.source_id)) {
    const [call] = calls.slice(-1)
    if (!call || sourceId === null) continue
    deps.notices.raise({
      key: `unknown ${sourceId} ${floorTo(deps.clock.now(), MINUTE)}`,
      title: `${counted(calls.length, 'Call')} to ${call.source_name} ended unknown`,
      body: `${call.agent_name} called ${calledName(call)} and got no usable answer. It may have run: check before retrying.`,
      route: `/tasks?view=unknown&call=${call.id}`,
      muted: deps.sources.get(sourceId)?.options.muted,
    })
  }
}
