import type { Database } from 'better-sqlite3'
import { bucketAt, spanOf, startOfBucket, TOP_LEVEL } from './buckets.ts'
import type { Period } from './buckets.ts'
import { addPacked, cellsAt } from './cells.ts'
import type { Cells } from './cells.ts'
import { GRAIN } from './grains.ts'
import type { Grain } from './grains.ts'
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
  tool: { key: 'model_name', grain: GRAIN.subject },
  nativeTool: { key: `'' || json_array(source_id, native_name)`, grain: GRAIN.subject },
} satisfies Record<string, Grouping>

export interface Reading extends Grouping {
  /** They are most of a roll-up, so a reading that needs none is several times quicker. */
  durations: boolean
}

export type Groups = Map<string, Cells>

export interface RollupReader {
  /** The most rows that one bucket can give. */
  scopes: number
  /** Adds the matching roll-ups of these buckets to `groups`. */
  read: (buckets: readonly number[], groups: Groups) => void
}

/** Up to here, looking each scope up is quicker than reading a whole bucket. */
const SCOPES_WORTH_SEEKING = 600

function grainFor(filter: SubjectFilter, grain: Grain): Grain {
  const namesTool = (filter.model_name ?? filter.native_name ?? filter.modelNamesJson) !== undefined
  if (namesTool || grain === GRAIN.subject) return GRAIN.subject
  return filter.source_id === undefined ? grain : GRAIN.source
}

/** Here and below, rows leave SQLite as JSON text: several times quicker than one by one. */
function keysByScope(
  db: Database,
  filter: SubjectFilter,
  grain: Grain,
  key: string,
): Map<number, string> {
  const scopes =
    grain === GRAIN.subject ? 'call_subjects WHERE' : `rollup_scopes WHERE grain = ${grain} AND`
  const [ids, keys] = db
    .prepare<SubjectFilter, [string, string]>(
      `SELECT json_group_array(id), json_group_array(${key})
       FROM ${scopes} ${allOf(subjectConditions(filter))}`,
    )
    .raw()
    .get(filter) ?? ['[]', '[]']
  const texts: string[] = JSON.parse(keys)
  return new Map((JSON.parse(ids) as number[]).map((id, at) => [id, texts[at] ?? '']))
}

export function rollupReader(db: Database, filter: SubjectFilter, reading: Reading): RollupReader {
  const grain = grainFor(filter, reading.grain)
  const keys = keysByScope(db, filter, grain, reading.key)
  if (keys.size === 0) return { scopes: 0, read() {} }
  const seek =
    keys.size <= SCOPES_WORTH_SEEKING ? `AND scope_id IN (${[...keys.keys()].join()})` : ''
  const cells = reading.durations ? `concat_ws(',', endings, durations)` : 'endings'
  const select = db
    .prepare<[string], (string | null)[]>(
      `SELECT group_concat(scope_id), group_concat(${cells}, ',-1,') FROM rollups
       WHERE grain = ${grain} AND bucket IN (SELECT value FROM json_each(?)) ${seek}`,
    )
    .raw()

  function read(buckets: readonly number[], groups: Groups): void {
    const [scopeIds = [], numbers = []] = (select.get(JSON.stringify(buckets)) ?? []).map(
      (list): number[] => JSON.parse(`[${list ?? ''}]`),
    )
    let start = 0
    for (const scopeId of scopeIds) {
      const next = numbers.indexOf(-1, start)
      const end = next === -1 ? numbers.length : next
      const key = keys.get(scopeId)
      if (key !== undefined) addPacked(cellsAt(groups, key), numbers, start, end)
      start = end + 1
    }
  }
  return { scopes: keys.size, read }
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
