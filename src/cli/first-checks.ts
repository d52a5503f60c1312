import { systemClock } from '../main/engine/base/clock.ts'
import { within } from '../main/engine/base/pacing.ts'
import type { Invoke } from '../shared/contract/index.ts'
import { SECOND } from '../shared/time.ts'
import { withProgress } from './progress.ts'

/** One slow server does not hold the command up. */
const FIRST_CHECKS_MS = 15 * SECOND

/** Checks Connections that were just saved, unless an engine is running, which does so itself. */
export async function firstChecks(invoke: Invoke, sources: string[]): Promise<void> {
  if (sources.length === 0 || (await invoke('system.status', {})).running) return
  const checks = sources.map((source) => invoke('sources.check', { source }))
  await withProgress('Checking', () =>
    within(systemClock, FIRST_CHECKS_MS, Promise.allSettled(checks)),
  )
}
