import type { Instant, Outcome, Reason } from '../../src/shared/domain.ts'
import { REASON } from '../../src/shared/explanations.ts'
import { LIMITS } from '../../src/shared/limits.ts'
import type { Random } from './random.ts'
import { textResult } from './tools.ts'
import type { DemoTool } from './tools.ts'
import type { DemoSource } from './world.ts'

export interface DemoOutcome {
  outcome: Outcome
  reason: Reason | null
  sent: boolean
  ms: number
  error: string | null
  result?: object
}

export function unsent(outcome: Outcome, reason: Reason): DemoOutcome {
  return { outcome, reason, sent: false, ms: 0.2, error: REASON[reason].meaning }
}

function lost(outcome: Outcome, reason: Reason, error: string, ms: number): DemoOutcome {
  return { outcome, reason, sent: true, ms, error }
}

const MISHAPS: [chance: number, ending: DemoOutcome][] = [
  [
    0.0009,
    lost(
      'outcome_unknown',
      'timeout',
      'No answer or progress came within 60 s.',
      LIMITS.callIdleMs,
    ),
  ],
  [0.0006, lost('outcome_unknown', 'connection_lost', 'The command exited with code 137.', 2300)],
  [0.003, lost('failed', 'protocol_error', 'Invalid params (-32602): expected a string.', 4)],
  [0.0008, lost('unsupported', 'input_required', 'The server asked for more input.', 120)],
  [0.002, unsent('denied', 'switched_off')],
  [0.001, unsent('cancelled_before_send', 'cancelled')],
  [0.0004, unsent('safety_blocked', 'secret_in_arguments')],
]

/** Undefined for a Call that is never made: an outage shows mostly as missing Calls. */
export function endingOf(
  source: DemoSource,
  tool: DemoTool,
  at: Instant,
  random: Random,
): DemoOutcome | undefined {
  if (source.state === 'off')
    return random.chance(0.02) ? unsent('failed', 'source_deleted') : undefined
  if (source.state === 'blocking') return unsent('blocked', 'calls_blocked')
  if (source.downSince !== undefined) {
    if (at < source.downSince + LIMITS.catalogLifetimeMs) return unsent('failed', 'not_sent')
    return random.chance(0.5) ? unsent('blocked', 'catalog_expired') : undefined
  }
  const mishap = MISHAPS.find(([chance]) => random.chance(chance))
  if (mishap) return mishap[1]
  const ms = random.around(tool.medianMs)
  if (random.chance(tool.failing)) {
    const result = { ...textResult(tool.error), isError: true }
    return { ...lost('failed', 'tool_error', tool.error, ms), result }
  }
  return {
    outcome: 'succeeded',
    reason: null,
    sent: true,
    ms,
    error: null,
    result: textResult(tool.result),
  }
}
