import type { Database } from 'better-sqlite3'
import { isJsonObject } from '../../../../mcp/json.ts'
import type { Effect } from '../../../../shared/contract/effect.ts'
import type { CallDetail, RecordedRound } from '../../../../shared/contract/tasks.ts'
import { estimateEffect } from '../../../../shared/effects/index.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { payloadValue } from '../../../../shared/payload.ts'
import { timestamp } from '../../../../shared/time.ts'
import { PAYLOAD_FLAGS } from '../../base/store/payload-flags.ts'
import { refusingRuleOf } from '../../live/calls/ruling.ts'
import { noSuchCall, readCalls } from './read-calls.ts'

type Retained = Pick<CallDetail, 'arguments_json' | 'result_json' | 'definition_json'> & {
  flags: number
}

type RoundRow = Pick<RecordedRound, 'method' | 'waited_ms' | 'question_json' | 'answer_json'> &
  Record<'asked_at' | 'answered' | 'flags', number>

function has(flags: number, flag: keyof typeof PAYLOAD_FLAGS): boolean {
  return (flags & PAYLOAD_FLAGS[flag]) !== 0
}

function readRounds(db: Database, callId: number, isRunning: boolean): RecordedRound[] {
  const rows = db
    .prepare<[number], RoundRow>(
      `SELECT method, asked_at, waited_us / 1000.0 AS waited_ms, answered, flags,
         question AS question_json, answer AS answer_json
       FROM rounds WHERE call_id = ? ORDER BY number LIMIT ${LIMITS.retainedRounds}`,
    )
    .all(callId)
  return rows.map(({ asked_at, answered, flags, ...round }) => {
    const withoutAnswer = isRunning && round.waited_ms === null ? 'waiting' : 'unanswered'
    return {
      ...round,
      asked_at: timestamp(asked_at),
      state: answered ? 'answered' : withoutAnswer,
      question_masked: has(flags, 'argumentsMasked'),
      question_cut: has(flags, 'argumentsCut'),
      answer_masked: has(flags, 'resultMasked'),
      answer_cut: has(flags, 'resultCut'),
    }
  })
}

/** Without the whole arguments nothing can be called a read for sure, since they outweigh all else. */
function effectOf(call: Omit<CallDetail, 'effect'>): Effect {
  const args = payloadValue(call.arguments_json)
  const definition: unknown = JSON.parse(call.definition_json ?? 'null')
  const name = call.native_tool_name ?? call.model_tool_name
  const effect = estimateEffect(definition ?? { name }, args)
  if (isJsonObject(args)) return effect
  const text = call.arguments_cut
    ? 'The arguments were cut, so this rests on the definition alone.'
    : 'The arguments are not retained, so this rests on the definition alone.'
  return {
    ...effect,
    confidence: 'low',
    evidence: [{ from: 'arguments', text }, ...effect.evidence],
  }
}

export function callDetail(db: Database, id: string): CallDetail {
  const [call] = readCalls(db, [Number(id)])
  const retained = db
    .prepare<[number], Retained>(
      `SELECT arguments AS arguments_json, result AS result_json, json AS definition_json,
         coalesce(flags, 0) AS flags
       FROM calls
       LEFT JOIN payloads ON call_id = calls.id
       LEFT JOIN definitions ON definitions.id = definition_id
       WHERE calls.id = ?`,
    )
    .get(Number(id))
  if (!call || !retained) throw noSuchCall(id)
  const { flags, ...texts } = retained
  const detail = {
    ...call,
    ...texts,
    arguments_masked: has(flags, 'argumentsMasked'),
    arguments_cut: has(flags, 'argumentsCut'),
    result_masked: has(flags, 'resultMasked'),
    result_cut: has(flags, 'resultCut'),
    refused_by: refusingRuleOf(call),
    rounds: readRounds(db, Number(id), call.outcome === null),
  }
  return { ...detail, effect: call.kind === 'tool' ? effectOf(detail) : null }
}
