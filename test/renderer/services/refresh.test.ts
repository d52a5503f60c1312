import { QueryClient, QueryObserver } from '@tanstack/react-query'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createRefresher } from '../../../src/renderer/services/refresh.ts'

/** A mounted view of Calls whose reads are answered by hand. */
function view() {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const client = new QueryClient()
  const reads = []
  const observer = new QueryObserver(client, {
    queryKey: ['calls'],
    queryFn: () => new Promise((resolve) => reads.push(resolve)),
    meta: { topics: ['calls'] },
  })
  const leave = observer.subscribe(() => {})
  onTestFinished(leave)
  return {
    reads,
    leave,
    cached: () => client.getQueryData(['calls']),
    refresh: createRefresher(client),
    shown: () => observer.getCurrentResult().data,
  }
}

test('any number of changes during a read cause one more read, after it', async () => {
  const { reads, refresh, shown } = view()
  for (let change = 0; change < 1000; change++) refresh(['calls'])
  await vi.advanceTimersByTimeAsync(10_000)
  expect(reads).toHaveLength(1)
  reads[0]('before the changes')
  await vi.advanceTimersByTimeAsync(0)
  reads[1]('after the changes')
  await vi.advanceTimersByTimeAsync(10_000)
  expect(reads).toHaveLength(2)
  expect(shown()).toBe('after the changes')
})

test('an answer that changed while no view showed it is not there for the next view', async () => {
  const { reads, refresh, leave, cached } = view()
  reads[0]('old')
  await vi.advanceTimersByTimeAsync(0)
  leave()
  refresh(['settings'])
  expect(cached()).toBe('old')
  refresh(['calls'])
  expect(cached()).toBeUndefined()
})

test('a change of another topic reads nothing', async () => {
  const { reads, refresh } = view()
  reads[0]('first')
  refresh(['settings'])
  await vi.advanceTimersByTimeAsync(10_000)
  expect(reads).toHaveLength(1)
})
