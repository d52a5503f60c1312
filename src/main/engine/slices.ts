import { setImmediate } from 'node:timers/promises'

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
