import type { Database } from 'better-sqlite3'
import { isJsonObject } from '../../../../mcp/json.ts'
import type { Effect } from '../../../../shared/contract/effect.ts'
import type { CallDetail } from '../../../../shared/contract/tasks.ts'
import { estimateEffect } from '../../../../shared/effects/index.ts'
import { payloadValue } from '../../../../shared/payload.ts'
import { PAYLOAD_FLAGS } from '../../base/store/payload-flags.ts'
import { noSuchCall, readCalls } from './read-calls.ts'

type Retained = Pick<CallDetail, 'arguments_json' | 'result_json' | 'definition_json'> & {
  flags: number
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
  const has = (flag: keyof typeof PAYLOAD_FLAGS): boolean => (flags & PAYLOAD_FLAGS[flag]) !== 0
  const detail = {
    ...call,
    ...texts,
    arguments_masked: has('argumentsMasked'),
    arguments_cut: has('argumentsCut'),
    result_masked: has('resultMasked'),
    result_cut: has('resultCut'),
  }
  return { ...detail, effect: effectOf(detail) }
}
