import type { Query, QueryClient } from '@tanstack/react-query'
import type { Topic } from '../../shared/contract/events.ts'

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: { topics: readonly Topic[] }
  }
}

const MIN_REST_MS = 200
const MAX_REST_MS = 5000
/** Resting this many times as long as a read took leaves most of the engine's time to Calls. */
const REST_PER_READ = 4

/**
 * Reads again what depends on changed topics. The first change is shown at once; those that come
 * during a read or the rest after it become one more read, however many they are. An answer that no
 * view is showing is dropped, so that the next view to need it does not open on old data.
 */
export function createRefresher(client: QueryClient): (topics: readonly Topic[]) => void {
  const busy = new Set<Query>()
  const outdated = new Set<Query>()

  async function refresh(query: Query): Promise<void> {
    busy.add(query)
    while (outdated.has(query)) {
      // A read under way may have been answered before the change.
      if (query.state.fetchStatus === 'fetching') await query.promise?.catch(() => undefined)
      outdated.delete(query)
      const started = performance.now()
      await client.invalidateQueries({ predicate: (other) => other === query })
      const rest = Math.min(REST_PER_READ * (performance.now() - started), MAX_REST_MS)
      await new Promise((resolve) => setTimeout(resolve, Math.max(rest, MIN_REST_MS)))
    }
    busy.delete(query)
  }

  return (topics) => {
    for (const query of client.getQueryCache().getAll()) {
      if (!query.meta?.topics.some((topic) => topics.includes(topic))) continue
      if (query.getObserversCount() === 0) {
        client.getQueryCache().remove(query)
        continue
      }
      // A view that opens during the rest then reads at once.
      query.invalidate()
      outdated.add(query)
      if (!busy.has(query)) void refresh(query)
    }
  }
}
