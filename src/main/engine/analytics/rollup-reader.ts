import type { Database } from 'better-sqlite3'
import { bucketAt, spanOf, startOfBucket, TOP_LEVEL } from './buckets.ts'
import type { Period } from './buckets.ts'
import { addPacked, cellsAt } from './cells.ts'
import type { Cells } from './cells.ts'
import { GRAIN } from './grains.ts'
import type { Grain } from './grains.ts'
import { allOf, subjectConditions } from './subject-filter.ts'
import type { SubjectFilter } from './subject-filter.ts'

/** What Calls are grouped by: SQL over a subject's columns, and the coarsest grain that has them. */
export const GROUPINGS = {
  none: { key: `''`, grain: GRAIN.agent },
  agent: { key: 'agent_id', grain: GRAIN.agent },
  source: { key: 'source_id', grain: GRAIN.source },
  tool: { key: 'model_name', grain: GRAIN.subject },
  nativeTool: { key: 'json_array(source_id, native_name)', grain: GRAIN.subject },
} as const
export type Grouping = (typeof GROUPINGS)[keyof typeof GROUPINGS]

export type Groups = Map<string, Cells>

/** Up to here, looking each scope up is quicker than reading a whole bucket. */
const SCOPES_WORTH_SEEKING = 64

function grainFor(filter: SubjectFilter, { grain }: Grouping): Grain {
  const namesTool = filter.model_name !== undefined || filter.native_name !== undefined
  if (namesTool || grain === GRAIN.subject) return GRAIN.subject
  return filter.source_id === undefined ? grain : GRAIN.source
}

/** Gives a function that sums the matching roll-ups of some buckets. */
export function rollupReader(
  db: Database,
  filter: SubjectFilter,
  grouping: Grouping,
): (buckets: readonly number[]) => Groups {
  const grain = grainFor(filter, grouping)
  const scopes = grain === GRAIN.subject ? 'call_subjects' : `rollup_scopes`
  const conditions = subjectConditions(filter)
  if (grain !== GRAIN.subject) conditions.push(`grain = ${grain}`)
  // Rows leave SQLite as one JSON text, which is several times quicker than one by one.
  const keysJson = db
    .prepare<SubjectFilter, string>(
      `SELECT json_group_array(json_array(id, '' || ${grouping.key}))
       FROM ${scopes} WHERE ${allOf(conditions)}`,
    )
    .pluck()
    .get(filter)
  const keys = new Map<number, string>(JSON.parse(keysJson ?? '[]'))
  if (keys.size === 0) return () => new Map()
  const seek =
    keys.size <= SCOPES_WORTH_SEEKING ? `AND scope_id IN (${[...keys.keys()].join()})` : ''
  const select = db
    .prepare<[string], string | null>(
      `SELECT group_concat(concat('[', scope_id, ',[', cells, ']]')) FROM rollups
       WHERE grain = ${grain} AND bucket IN (SELECT value FROM json_each(?)) ${seek}`,
    )
    .pluck()

  return (buckets) => {
    const groups: Groups = new Map()
    const rows: [number, number[]][] = JSON.parse(`[${select.get(JSON.stringify(buckets)) ?? ''}]`)
    for (const [scopeId, numbers] of rows) {
      const key = keys.get(scopeId)
      if (key !== undefined) addPacked(cellsAt(groups, key), numbers)
    }
    return groups
  }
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
