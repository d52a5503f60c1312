import type { Database } from 'better-sqlite3'
import { bucketAt, GRAIN, spanOf, startOfBucket, TOP_LEVEL } from './buckets.ts'
import type { Grain, Period } from './buckets.ts'
import { allOf, subjectConditions } from './subject-filter.ts'
import type { SubjectFilter } from './subject-filter.ts'

interface Grouping {
  /** SQL over a subject's columns. */
  key: string
  /** The coarsest grain that has those columns. */
  grain: Grain
}

export const GROUPINGS = {
  none: { key: `''`, grain: GRAIN.agent },
  agent: { key: 'agent_id', grain: GRAIN.agent },
  source: { key: 'source_id', grain: GRAIN.source },
  name: { key: 'model_name', grain: GRAIN.subject },
  tool: { key: `iif(source_id = '', '', source_id || '/' || native_name)`, grain: GRAIN.subject },
} satisfies Record<string, Grouping>

/** Reads a key of `GROUPINGS.tool`. A Source's id holds no slash; a native name may. */
export function toolOfKey(key: string): { source_id: string; native_tool_name: string } {
  const slash = key.indexOf('/')
  return { source_id: key.slice(0, slash), native_tool_name: key.slice(slash + 1) }
}

export interface Reading extends Grouping {
  /** They are most of a roll-up, so a reading that needs none is several times quicker. */
  durations: boolean
}

/** Groups go by number, since a text key would cost more than all the rest. */
export type RollupVisitor = (group: number, cell: number, count: number) => void

export interface RollupReader {
  /** The most rows that one bucket can give. */
  scopes: number
  /** The key of each group, by its number. */
  keys: readonly string[]
  groupOf: (key: string) => number
  /** The ids of the scopes that make up these groups. */
  scopesOf: (groupKeys: ReadonlySet<string>) => number[]
  read: (buckets: readonly number[], visit: RollupVisitor) => void
}

const END_OF_ROW = -1

/** Up to here, looking each scope up is quicker than reading a whole bucket. */
const SCOPES_WORTH_SEEKING = 600

function grainFor(filter: SubjectFilter, grain: Grain): Grain {
  const namesTool = (filter.model_name ?? filter.native_name ?? filter.subjectIdsJson) !== undefined
  if (namesTool || filter.without || grain === GRAIN.subject) return GRAIN.subject
  return filter.source_id === undefined ? grain : GRAIN.source
}

/** Here and below, rows leave SQLite as JSON text: several times quicker than one by one. */
function matchingScopes(
  db: Database,
  filter: SubjectFilter,
  grain: Grain,
  key: string,
): { ids: number[]; keys: string[] } {
  const scopes =
    grain === GRAIN.subject ? 'call_subjects WHERE' : `rollup_scopes WHERE grain = ${grain} AND`
  const [ids, keys] = db
    .prepare<SubjectFilter, [string, string]>(
      `SELECT json_group_array(id), json_group_array(${key})
       FROM ${scopes} ${allOf(subjectConditions(filter))}`,
    )
    .raw()
    .get(filter) ?? ['[]', '[]']
  return { ids: JSON.parse(ids), keys: JSON.parse(keys) }
}

export function rollupReader(db: Database, filter: SubjectFilter, reading: Reading): RollupReader {
  const keys: string[] = []
  const numbers = new Map<string, number>()
  function groupOf(key: string): number {
    let number = numbers.get(key)
    if (number === undefined) numbers.set(key, (number = keys.push(key) - 1))
    return number
  }

  const grain = grainFor(filter, reading.grain)
  const scopes = matchingScopes(db, filter, grain, reading.key)
  const { ids } = scopes
  const scopesOf: RollupReader['scopesOf'] = (groupKeys) =>
    ids.filter((_, at) => groupKeys.has(scopes.keys[at] ?? ''))
  if (ids.length === 0) return { scopes: 0, keys, groupOf, scopesOf, read() {} }
  const groupByScope = new Int32Array(ids.reduce((a, b) => Math.max(a, b)) + 1).fill(-1)
  ids.forEach((id, at) => (groupByScope[id] = groupOf(scopes.keys[at] ?? '')))

  const seek = ids.length <= SCOPES_WORTH_SEEKING ? `AND scope_id IN (${ids.join()})` : ''
  const cells = reading.durations ? `concat_ws(',', endings, durations)` : 'endings'
  const select = db
    .prepare<[string], (string | null)[]>(
      `SELECT group_concat(scope_id), group_concat(${cells}, ',${END_OF_ROW},') FROM rollups
       WHERE grain = ${grain} AND bucket IN (SELECT value FROM json_each(?)) ${seek}`,
    )
    .raw()

  function read(buckets: readonly number[], visit: RollupVisitor): void {
    const [scopeIds = [], pairs = []] = (select.get(JSON.stringify(buckets)) ?? []).map(
      (list): number[] => JSON.parse(`[${list ?? ''}]`),
    )
    let at = 0
    for (const scopeId of scopeIds) {
      const group = groupByScope[scopeId] ?? -1
      for (; at < pairs.length && pairs[at] !== END_OF_ROW; at += 2) {
        if (group !== -1) visit(group, pairs[at] ?? 0, pairs[at + 1] ?? 0)
      }
      at++
    }
  }
  return { scopes: ids.length, keys, groupOf, scopesOf, read }
}

/** The part of `period` that can hold a tallied Call, so that a huge period costs nothing. */
export function talliedPart(db: Database, period: Period): Period {
  const top = `FROM rollups WHERE grain = ${GRAIN.agent} AND bucket >= ${bucketAt(TOP_LEVEL, 0)}`
  const [first, last] = db
    .prepare<[], (number | null)[]>(
      `SELECT (SELECT min(bucket) ${top}), (SELECT max(bucket) ${top})`,
    )
    .raw()
    .get() ?? [null, null]
  if (typeof first !== 'number' || typeof last !== 'number') return { since: 0, until: 0 }
  return {
    since: Math.max(period.since, startOfBucket(first)),
    until: Math.min(period.until, startOfBucket(last) + spanOf(TOP_LEVEL)),
  }
}
