import type { Database } from 'better-sqlite3'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { CallQuery } from '../../../../shared/contract/tasks.ts'
import { timestamp } from '../../../../shared/time.ts'
import { startOf } from '../../live/calls/call-id.ts'
import { horizonOf } from '../tally/call-ranges.ts'
import type { Tally } from '../tally/tally.ts'
import { taskRow } from '../tally/task-counts.ts'
import { searchOf } from './call-filter.ts'
import { findCalls } from './find-calls.ts'
import { pageOf, readCalls } from './read-calls.ts'

interface CallQueryDeps {
  db: Database
  tally: Tally
}

/** Only a period or a Task has a count that its list could fall short of. */
function retainedSince(db: Database, { since, until, task }: CallQuery): string | null {
  if ((since ?? until ?? task) === undefined) return null
  const taskStart = task === undefined ? 0 : startOf(taskRow(db, task)?.first_call ?? 0)
  const horizon = horizonOf(db)
  return Math.max(since ?? 0, taskStart) < horizon ? timestamp(horizon) : null
}

export function callQueryOperations({
  db,
  tally,
}: CallQueryDeps): Pick<Handlers, 'calls.list' | 'calls.get'> {
  return {
    async 'calls.list'(query) {
      const { filter, page } = searchOf(db, query)
      // Calls that are not counted yet are read in one go, so few should be left.
      if (filter.words) await tally.catchUp()
      const found = await findCalls(db, filter, page, query.limit + 1)
      const { ids, next_cursor } = pageOf(found, query.limit)
      return { calls: readCalls(db, ids), next_cursor, retained_since: retainedSince(db, query) }
    },
    'calls.get': async ({ id }) => (await import('./call-detail.ts')).callDetail(db, id),
  }
}
