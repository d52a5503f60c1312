import { setTimeout } from 'node:timers/promises'
import type { HeldSummary } from '../../shared/contract/held.ts'
import type { Invoke, Subscribe } from '../../shared/contract/index.ts'
import { SECOND } from '../../shared/time.ts'
import { effectLabel } from '../../shared/words/effects.ts'
import { asksToCall, heldRoute, oneLine } from '../../shared/words/held-summary.ts'

/** Calls that are held within this long of a notification share the next one. */
const REST_MS = SECOND

export interface Notice {
  title: string
  body: string
  route: string
  /** It stays until it is withdrawn or dismissed, where the system lets it. */
  lasting?: boolean
}

export type Withdraw = () => void

interface Announced {
  ids: ReadonlySet<string>
  withdraw: Withdraw | undefined
}

function noticeOf(newest: HeldSummary, others: number): Notice {
  const { id, effect, source_name, folder, arguments_preview } = newest
  const lines = [
    [effectLabel(effect), oneLine(source_name, 40), folder && oneLine(folder, 60)]
      .filter(Boolean)
      .join(' · '),
    oneLine(arguments_preview, 120),
  ]
  return {
    title: others > 0 ? `${asksToCall(newest)}, and ${others} more` : asksToCall(newest),
    body: lines.join('\n'),
    route: heldRoute(others > 0 ? undefined : id),
    lasting: true,
  }
}

/**
 * Keeps one notification for each Agent that has held Calls. A new Call replaces it, and it goes
 * with the last of them, however that was answered. Returns what ends this and withdraws them all.
 */
export function announceHeldCalls(
  { invoke, subscribe }: { invoke: Invoke; subscribe: Subscribe },
  show: (notice: Notice) => Promise<Withdraw | undefined>,
): () => void {
  const byAgent = new Map<string, Announced>()
  let state: 'idle' | 'busy' | 'outdated' = 'idle'

  async function update(): Promise<void> {
    const { calls } = await invoke('held.summaries', {})
    const waiting = Map.groupBy(calls, (call) => call.agent_id)
    for (const agent of new Set([...byAgent.keys(), ...waiting.keys()])) {
      const [before, own = []] = [byAgent.get(agent), waiting.get(agent)]
      const newest = own.at(-1)
      if (newest && own.every(({ id }) => before?.ids.has(id))) continue
      before?.withdraw?.()
      byAgent.delete(agent)
      if (!newest) continue
      const withdraw = await show(noticeOf(newest, own.length - 1))
      byAgent.set(agent, { ids: new Set(own.map(({ id }) => id)), withdraw })
    }
  }

  async function follow(): Promise<void> {
    const wasIdle = state === 'idle'
    state = 'outdated'
    if (!wasIdle) return
    while (state === 'outdated') {
      state = 'busy'
      // The next engine, or the next change, has everything read again.
      await update().catch(() => undefined)
      await setTimeout(REST_MS, undefined, { ref: false })
    }
    state = 'idle'
  }

  // A headless engine may be holding Calls already.
  void follow()
  const unsubscribe = subscribe((event) => {
    if (event.type === 'changed' && event.topics.includes('held')) void follow()
  })
  return () => {
    unsubscribe()
    for (const { withdraw } of byAgent.values()) withdraw?.()
  }
}
