import type { CatalogEntry, Catalog } from '../../engine/tenant/catalog/catalog.ts'
import type { Sources } from '../../engine/tenant/sources/sources.ts'
import type { SortKey } from './cursor.ts'

export interface ToolIndexDeps {
  sources: Sources
  catalog: Catalog
}

export interface Keyed<Item> {
  key: SortKey
  item: Item
}

function compareKeys(a: SortKey, b: SortKey): number {
  for (let at = 0; at < a.length; at++) {
    const [left = '', right = ''] = [a[at], b[at]]
    if (left !== right) return left < right ? -1 : 1
  }
  return 0
}

export function sortedBy<Item>(
  items: readonly Item[],
  keyOf: (item: Item) => SortKey,
): Keyed<Item>[] {
  return items.map((item) => ({ key: keyOf(item), item })).sort((a, b) => compareKeys(a.key, b.key))
}

/** The index of the first item whose key is above `after`, which may itself be gone by now. */
export function firstAfter(sorted: readonly Keyed<unknown>[], after: SortKey): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (compareKeys(sorted[middle]?.key ?? [], after) > 0) high = middle
    else low = middle + 1
  }
  return low
}

/** Keeps the last value that was built, for as long as what it was built from stays the same. */
export function lastBuilt<Value>(): (from: readonly unknown[], build: () => Value) => Value {
  let last: { from: readonly unknown[]; value: Value } | undefined
  return (from, build) => {
    const same =
      last?.from.length === from.length && last.from.every((part, at) => part === from[at])
    if (!last || !same) last = { from, value: build() }
    return last.value
  }
}

/** Gives every retained Tool in one order, sorting again only after a catalog has changed. */
export function toolIndex(
  { catalog, sources }: ToolIndexDeps,
  keyOf: (tool: CatalogEntry) => SortKey,
): () => Keyed<CatalogEntry>[] {
  const cached = lastBuilt<Keyed<CatalogEntry>[]>()
  return () => {
    const catalogs = sources.all().map((source) => catalog.toolsOf(source))
    return cached(catalogs, () => sortedBy(catalog.all(), keyOf))
  }
}
