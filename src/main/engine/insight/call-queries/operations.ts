import type { Database } from 'better-sqlite3'
import type { Handlers } from '../../../../shared/contract/index.ts'
import type { Tally } from '../tally/tally.ts'
import { searchOf } from './call-filter.ts'
import { findCalls } from './find-calls.ts'
import { pageOf, readCalls } from './read-calls.ts'

interface CallQueryDeps {
  db: Database
  tally: Tally
}

export function callQueryOperations({
  db,
}: CallQueryDeps): Pick<Handlers, 'calls.list' | 'calls.get'> {
  return {
    async 'calls.list'(query) {
      const { filter, page } = searchOf(db, query)
      const found = await findCalls(db, filter, page, query.limit + 1)
      const { ids, next_cursor } = pageOf(found, query.limit)
      return { calls: readCalls(db, ids), next_cursor }
    },
    'calls.get': async ({ id }) => (await import('./call-detail.ts')).callDetail(db, id),
  }
}
