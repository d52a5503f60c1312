import type { Database } from 'better-sqlite3'
import { parseObject } from '../../../../mcp/json.ts'
import { MASK } from '../../../../shared/payload.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { PAYLOAD_FLAGS } from '../../base/store/payload-flags.ts'
import { pastRepeats } from '../../live/calls/repeats.ts'
import { Arguments, compileArgument } from '../../tenant/rules/arguments.ts'
import type { RuledCall, RuledTool, RuleRecord } from '../../tenant/rules/matching.ts'
import type { Rules } from '../../tenant/rules/rules.ts'
import type { IdRange } from '../tally/call-ranges.ts'

export interface TrialDeps {
  db: Database
  rules: Rules
}

/** A recorded Call of a Tool, and whether it meets a rule's conditions. */
export interface Judged {
  id: number
  agentId: string
  /** It was sent, or only a limit kept it back. */
  wouldBeSent: boolean
  sent: boolean
  /** Undefined when that depends on a part of its arguments that is not on record. */
  matches: boolean | undefined
  /** The length of the arguments that had to be read. */
  read: number
}

type Row = [
  id: number,
  subjectId: number,
  definitionId: number | null,
  sent: number,
  reason: string | null,
]

const ROWS_PER_READ = 1000

function* newestFirst(db: Database, { from, to }: IdRange): Generator<Row> {
  const select = db
    .prepare<[number, number], Row>(
      `SELECT id, subject_id, definition_id, sent, reason FROM calls
       WHERE id >= ? AND id < ? AND read_kind IS NULL ORDER BY id DESC LIMIT ${ROWS_PER_READ}`,
    )
    .raw()
  for (
    let rows = select.all(from, to);
    rows.length > 0;
    rows = select.all(from, rows.at(-1)?.[0] ?? 0)
  )
    yield* rows
}

interface Subject {
  agentId: string
  sourceId: string
  nativeName: string
}

interface Called extends Subject {
  /** Undefined for a name that meant no Tool. */
  tool: RuledTool | undefined
  /** No Call before this one can be a repeat, even if its arguments are not on record. */
  firstUnknownId?: number
}

/** Who called which definition. The same pair gives the same Tool, so its rules are worked out once. */
function calledReader(db: Database): (subjectId: number, definitionId: number | null) => Called {
  const select = db.prepare<[number], Subject>(
    'SELECT agent_id AS agentId, source_id AS sourceId, native_name AS nativeName FROM call_subjects WHERE id = ?',
  )
  const known = new Map<string, Called>()
  return (subjectId, definitionId) => {
    const key = `${subjectId} ${definitionId}`
    let called = known.get(key)
    if (called) return called
    const subject = select.get(subjectId) ?? { agentId: '', sourceId: '', nativeName: '' }
    const { sourceId: id, nativeName } = subject
    const tool = id ? { source: { id }, nativeName, definitionId: definitionId ?? 0 } : undefined
    known.set(key, (called = { ...subject, tool }))
    return called
  }
}

/** The rule without its conditions on the values that were masked. */
function withoutMasked(rule: RuleRecord, argumentsJson: string): RuleRecord {
  const args = new Arguments(argumentsJson)
  const isMasked = (pointer: string): boolean =>
    args.meets(compileArgument({ pointer, glob: `*${MASK}*` }))
  return { ...rule, arguments: rule.arguments.filter(({ pointer }) => !isMasked(pointer)) }
}

function judgeBy({ db, rules }: TrialDeps, rule: RuleRecord): (row: Row) => Judged {
  const calledBy = calledReader(db)
  const set = rules.setOf([rule])
  const repeatedAt = rule.repeat ? pastRepeats(db) : undefined
  const payload = db.prepare<[number], { flags: number; json: string }>(
    'SELECT flags, CAST(arguments AS TEXT) AS json FROM payloads WHERE call_id = ?',
  )
  const firstUnknown = db
    .prepare<Subject, number | null>(
      `SELECT min(call_id) FROM call_fingerprints
       WHERE agent_id = @agentId AND source_id = @sourceId AND native_name = @nativeName`,
    )
    .pluck()

  function verdict(called: Called, id: number): Pick<Judged, 'matches' | 'read'> {
    const { agentId, tool } = called
    const bearing = tool && set.bearingOn(agentId, tool)
    if (!tool || !bearing?.all.length) return { matches: false, read: 0 }
    if (bearing.always.length > 0) return { matches: true, read: 0 }

    if (rule.repeat && id <= (called.firstUnknownId ??= firstUnknown.get(called) ?? Infinity))
      return { matches: false, read: 0 }

    const { flags = PAYLOAD_FLAGS.argumentsCut, json = '' } = payload.get(id) ?? {}
    const isMasked = (flags & PAYLOAD_FLAGS.argumentsMasked) !== 0
    const read = json.length
    // A mask may have broken the JSON.
    if (flags & PAYLOAD_FLAGS.argumentsCut || (isMasked && !parseObject(json)))
      return { matches: undefined, read }
    const call: RuledCall = {
      argumentsJson: json,
      repeats: () => repeatedAt?.(called, json, id) ?? false,
    }
    if (bearing.matching(call).length > 0) return { matches: true, read }
    if (!isMasked) return { matches: false, read }
    const relaxed = rules.setOf([withoutMasked(rule, json)]).bearingOn(agentId, tool)
    return { matches: relaxed.matching(call).length > 0 ? undefined : false, read }
  }

  return ([id, subjectId, definitionId, sent, reason]) => {
    const called = calledBy(subjectId, definitionId)
    const { matches, read } = verdict(called, id)
    const wouldBeSent = sent === 1 || reason === 'rate_limited'
    return { id, agentId: called.agentId, wouldBeSent, sent: sent === 1, matches, read }
  }
}

/**
 * Puts the recorded Calls in `range` to a rule, newest first and in slices, until `visit` gives
 * false. It resolves to whether it saw them all.
 */
export async function judgeRecorded(
  deps: TrialDeps,
  rule: RuleRecord,
  range: IdRange,
  visit: (call: Judged) => boolean,
): Promise<boolean> {
  const judge = judgeBy(deps, rule)
  let goesOn = true
  let sawAll = true
  function* rows(): Generator<Row> {
    for (const row of newestFirst(deps.db, range)) {
      if (!goesOn) {
        sawAll = false
        return
      }
      yield row
    }
  }
  await mapInSlices(rows(), (row) => void (goesOn = visit(judge(row))))
  return sawAll
}
