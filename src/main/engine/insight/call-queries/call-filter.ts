import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import type { CallKind } from '../../../../shared/call-kinds.ts'
import type { CallQuery } from '../../../../shared/contract/tasks.ts'
import {
  type Outcome,
  type OutcomeFilter,
  OUTCOME_SETS,
  OUTCOMES,
  type Reason,
} from '../../../../shared/domain.ts'
import { firstIdAt, startOf } from '../../live/calls/call-id.ts'
import { bucketAt, floorTo, spanOf, TOP_LEVEL } from '../tally/buckets.ts'
import { horizonOf, idsOf, NO_END, overlap } from '../tally/call-ranges.ts'
import type { IdRange } from '../tally/call-ranges.ts'
import { cellsWhere } from '../tally/cells.ts'
import { GROUPINGS, rollupReader, talliedPart } from '../tally/rollup-reader.ts'
import { subjectFilter } from '../tally/subject-filter.ts'
import type { SubjectFilter } from '../tally/subject-filter.ts'
import { defineHoldsWords, wordsOf } from '../word-search/words.ts'

export interface CallFilter extends SubjectFilter {
  outcomes?: readonly (Outcome | null)[] | undefined
  reason?: Reason | undefined
  kind?: CallKind | undefined
  task_id?: string | undefined
  /** As `wordsOf` gives them. */
  words?: string | undefined
}

const MEMBERS: Partial<Record<OutcomeFilter, readonly (Outcome | null)[]>> = OUTCOME_SETS

function outcomesOf(filter: OutcomeFilter): readonly (Outcome | null)[] {
  return MEMBERS[filter] ?? OUTCOMES.filter((outcome) => outcome === filter)
}

export interface Search {
  filter: CallFilter
  period: IdRange
  /** The part of the period that is past the cursor. */
  page: IdRange
}

export function searchOf(db: Database, query: CallQuery): Search {
  const { outcome, reason, task, without, since = 0, until = Infinity, cursor = Infinity } = query
  const period = overlap(idsOf({ since, until }), { from: 0, to: NO_END })
  const words = wordsOf(query.query)
  if (words) defineHoldsWords(db)
  return {
    filter: {
      ...subjectFilter(db, query),
      without,
      outcomes: outcome && outcomesOf(outcome),
      reason,
      kind: query.kind ?? (outcome === 'counted' ? 'tool' : undefined),
      task_id: task,
      words,
    },
    period,
    page: overlap(period, { from: 0, to: Number(cursor) }),
  }
}

const RANGES_PER_TURN = 16

/**
 * The stretches of `range` that can hold a tallied Call which passes the filter, newest first.
 * The roll-ups stand in for an index: only buckets that count such a Call are opened.
 */
export async function* rangesWorthScanning(
  db: Database,
  filter: CallFilter,
  range: IdRange,
): AsyncGenerator<IdRange> {
  const rollups = rollupReader(db, filter, { ...GROUPINGS.none, durations: false })
  const wanted = cellsWhere(
    (kind, { outcome, reason }) =>
      kind === (filter.kind ?? kind) &&
      reason === (filter.reason ?? reason) &&
      (filter.outcomes?.includes(outcome) ?? true),
  )
  // A search by words has an index of its own to skip by, which is cheaper than quarter hours.
  const finestLevel = filter.words ? 1 : 0

  function holdsMatch(bucket: number): boolean {
    let found = false
    rollups.read([bucket], (_group, cell) => (found ||= wanted.has(cell)))
    return found
  }

  function* descend(level: number, { from, to }: IdRange): Generator<IdRange> {
    const span = spanOf(level)
    for (
      let at = floorTo(startOf(to - 1), span);
      from < to && firstIdAt(at + span) > from;
      at -= span
    ) {
      if (!holdsMatch(bucketAt(level, at))) continue
      const part = overlap({ from, to }, idsOf({ since: at, until: at + span }))
      if (level === finestLevel) yield part
      else yield* descend(level - 1, part)
    }
  }

  const horizon = horizonOf(db)
  const retained = idsOf(talliedPart(db, { since: horizon, until: Infinity }))
  let given = 0
  for (const part of descend(TOP_LEVEL, overlap(range, retained))) {
    yield part
    if (++given % RANGES_PER_TURN === 0) await setImmediate()
  }
  // Only the unknown queue's Calls are left here, which are fewer than the buckets.
  yield overlap(range, { from: 0, to: firstIdAt(horizon) })
}
