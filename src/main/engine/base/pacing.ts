import { setImmediate } from 'node:timers/promises'
import type { Clock } from './clock.ts'

const SLICE_MS = 8

/** `items.map(work)`, yielding to the event loop often enough that Calls keep flowing. */
export async function mapInSlices<Item, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Result,
): Promise<Result[]> {
  const results: Result[] = []
  let sliceEnd = performance.now() + SLICE_MS
  for (const item of items) {
    results.push(work(item))
    if (performance.now() < sliceEnd) continue
    await setImmediate()
    sliceEnd = performance.now() + SLICE_MS
  }
  return results
}

/** Gives a function that starts each piece of work once the one before it has ended, however. */
export function turns(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve()
  return (work) => {
    const result = last.then(work)
    last = result.catch(() => {})
    return result
  }
}

/** What `work` gives, or undefined after `ms` of awake time. The work itself goes on. */
export async function within<Value>(
  clock: Clock,
  ms: number,
  work: Promise<Value>,
): Promise<Value | undefined> {
  const late = Promise.withResolvers<undefined>()
  const cancel = clock.deadline(ms, () => late.resolve(undefined))
  try {
    return await Promise.race([work, late.promise])
  } finally {
    cancel()
  }
}
