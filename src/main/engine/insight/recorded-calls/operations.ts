import type { Handlers } from '../../../../shared/contract/index.ts'
import type { tasksContract } from '../../../../shared/contract/tasks.ts'
import type { Tally } from '../tally/tally.ts'
import { searchOf } from './call-search.ts'
import { findCalls } from './find-calls.ts'
import { listTasks } from './list-tasks.ts'
import { pageOf, readCalls } from './read-calls.ts'
import { listUnknown, resolveUnknown, type UnknownQueueDeps } from './unknown-queue.ts'

interface RecordedCallsDeps extends UnknownQueueDeps {
  tally: Tally
}

export function recordedCallOperations(deps: RecordedCallsDeps): Handlers<typeof tasksContract> {
  return {
    async 'calls.list'(query) {
      const { filter, page } = searchOf(deps.db, query)
      const found = await findCalls(deps.db, filter, page, query.limit + 1)
      const { ids, next_cursor } = pageOf(found, query.limit)
      return { calls: readCalls(deps.db, ids), next_cursor }
    },
    'calls.get': async ({ id }) => (await import('./call-detail.ts')).callDetail(deps.db, id),
    async 'calls.unknown'(paging) {
      await deps.tally.catchUp()
      return listUnknown(deps.db, paging)
    },
    'calls.resolve': (input) => resolveUnknown(deps, input),
    'tasks.list': (query) => listTasks(deps, query),
  }
}
