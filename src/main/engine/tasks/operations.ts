import type { Handlers } from '../../../shared/contract/index.ts'
import type { tasksContract } from '../../../shared/contract/tasks.ts'
import { tally } from '../analytics/tally.ts'
import type { Core } from '../core.ts'
import { searchOf } from './call-search.ts'
import { findCalls } from './find-calls.ts'
import { listTasks } from './list-tasks.ts'
import { pageOf, readCalls } from './read-calls.ts'
import { listUnknown, resolveUnknown } from './unknown-queue.ts'

export function tasksOperations(core: Core): Handlers<typeof tasksContract> {
  return {
    async 'calls.list'(query) {
      const { filter, page } = searchOf(core, query)
      const found = await findCalls(core.db, filter, page, query.limit + 1)
      const { ids, next_cursor } = pageOf(found, query.limit)
      return { calls: readCalls(core, ids), next_cursor }
    },
    'calls.get': async ({ id }) => (await import('./call-detail.ts')).callDetail(core, id),
    async 'calls.unknown'(paging) {
      await tally(core)
      return listUnknown(core, paging)
    },
    'calls.resolve': (input) => resolveUnknown(core, input),
    'tasks.list': (query) => listTasks(core, query),
  }
}
