import type { RuleTrial } from '../../../../shared/contract/rules.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { MIB } from '../../../../shared/limits.ts'
import type { RuleTerms } from '../../../../shared/rules.ts'
import { timestamp } from '../../../../shared/time.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { firstIdAt, startOf } from '../../live/calls/call-id.ts'
import { SlidingWindow } from '../../live/calls/sliding-window.ts'
import { readCalls } from '../call-queries/read-calls.ts'
import { horizonOf, NO_END } from '../tally/call-ranges.ts'
import { judgeRecorded, type TrialDeps } from './recorded.ts'

interface Scope {
  since: Instant | undefined
  limit: number
  newest: number | undefined
}

/** A quick trial also stops once it has read this many characters of arguments. */
const QUICK_CHARACTERS = 16 * MIB

/** How many of one Agent's Calls a limit would have blocked. `starts` is newest first. */
function blockedAmong(starts: readonly Instant[], perMinute: number): number {
  const window = new SlidingWindow(perMinute)
  let blocked = 0
  for (const at of starts.toReversed()) {
    if (window.waitAt(at) > 0) blocked++
    else window.take(at)
  }
  return blocked
}

/** What a rule would have made of the recorded Calls. */
export async function tryRule(
  deps: TrialDeps,
  terms: RuleTerms,
  { since, limit, newest }: Scope,
  abandoned: AbortSignal | undefined,
): Promise<RuleTrial> {
  const { per_minute: perMinute } = terms
  const counts = { matched: 0, total: 0, undecided: 0 }
  const shown: number[] = []
  const startsByAgent = new Map<string, Instant[]>()
  let characters = 0
  let oldest = 0

  const rule = { ...terms, id: '', createdAt: 0 }
  const range = { from: firstIdAt(Math.max(since ?? 0, 0)), to: NO_END }
  const sawAll = await judgeRecorded(deps, rule, range, (call) => {
    abandoned?.throwIfAborted()
    counts.total++
    characters += call.read
    oldest = startOf(call.id)
    if (call.matches === undefined) counts.undecided++
    if (call.matches && counts.matched++ < limit) shown.push(call.id)
    if (call.matches && call.wouldBeSent && perMinute !== null) {
      const starts = startsByAgent.get(call.agentId) ?? []
      startsByAgent.set(call.agentId, starts)
      starts.push(oldest)
    }
    return newest === undefined || (counts.total < newest && characters < QUICK_CHARACTERS)
  })

  const blocked = await mapInSlices(startsByAgent.values(), (starts) =>
    blockedAmong(starts, perMinute ?? Infinity),
  )
  const countedSince = sawAll ? horizonOf(deps.db) : oldest
  return {
    ...counts,
    calls: readCalls(deps.db, shown),
    over_limit: perMinute && blocked.reduce((sum, count) => sum + count, 0),
    counted_since: !sawAll || countedSince > (since ?? 0) ? timestamp(countedSince) : null,
  }
}
