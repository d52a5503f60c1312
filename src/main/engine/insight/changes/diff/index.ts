import { ITEM_TYPES, type Named } from '../../../../../shared/catalog-items.ts'
import type { CatalogDiff, Change } from '../../../../../shared/contract/history.ts'
import { hasInvisible } from '../../../../../shared/invisible.ts'
import { mapInSlices } from '../../../base/pacing.ts'
import type { ByItemType } from '../../../tenant/catalog/items.ts'
import { itemChanges } from './item-change.ts'
import { type Compared, toolChanges } from './tool-change.ts'

/** A catalog version or a baseline. A type that either side lacks is not compared. */
export interface ComparedCatalog extends ByItemType<Compared> {
  tool: readonly Compared[]
}

/** JSON escapes the C0 controls; every other character stands as it is. */
function holdsInvisible(json: string): boolean {
  return hasInvisible(json) || /(?<!\\)(?:\\\\)*\\(?:u00[01]|ud[89a-f]|[bf])/.test(json)
}

/** `changes` is empty when the two say the same, whatever the order of their keys. */
export function changeOf({ type, name }: Named, before?: Compared, after?: Compared): Change {
  const changes =
    type === 'tool' ? toolChanges(before, after) : itemChanges(type, before?.json, after?.json)
  return {
    type,
    name,
    kind: before ? (after ? 'changed' : 'removed') : 'added',
    breaking: changes.some((change) => change.breaking),
    changes,
    invisible_characters:
      after !== undefined && after.json !== before?.json && holdsInvisible(after.json),
  }
}

/** Tools apart from the rest, and in each the breaking changes first. */
export function byType<Entry extends Change>(
  changes: readonly Entry[],
): { tools: (Entry & { native_tool_name: string })[]; items: Entry[] } {
  const sorted = changes.toSorted((a, b) => Number(b.breaking) - Number(a.breaking))
  return {
    tools: sorted
      .filter(({ type }) => type === 'tool')
      .map((tool) => Object.assign(tool, { native_tool_name: tool.name })),
    items: sorted.filter(({ type }) => type !== 'tool'),
  }
}

async function changesOf(
  type: Named['type'],
  before: readonly Compared[] | undefined,
  after: readonly Compared[] | undefined,
): Promise<Change[]> {
  if (!before || !after) return []
  const olds = new Map(before.map((entry) => [entry.name, entry]))
  const news = new Map(after.map((entry) => [entry.name, entry]))
  const names = [...new Set([...olds.keys(), ...news.keys()])].toSorted()
  const compared = await mapInSlices(names, (name) =>
    changeOf({ type, name }, olds.get(name), news.get(name)),
  )
  return compared.filter(({ kind, changes }) => kind !== 'changed' || changes.length > 0)
}

/** What differs: breaking changes first, then by type and name. */
export async function diffCatalogs(
  before: ComparedCatalog,
  after: ComparedCatalog,
): Promise<CatalogDiff> {
  const all = await changesOf('tool', before.tool, after.tool)
  for (const type of ITEM_TYPES) all.push(...(await changesOf(type, before[type], after[type])))
  const count = (kind: Change['kind']): number => all.filter((it) => it.kind === kind).length
  return {
    added: count('added'),
    removed: count('removed'),
    changed: count('changed'),
    breaking: all.filter(({ breaking }) => breaking).length,
    ...byType(all),
  }
}
