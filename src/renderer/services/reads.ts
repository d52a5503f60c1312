import type { UseQueryResult } from '@tanstack/react-query'
import type { HeldSummary } from '../../shared/contract/held.ts'
import type { Output } from '../../shared/contract/index.ts'
import type { Source } from '../../shared/contract/sources.ts'
import type { AttentionItem } from '../../shared/contract/system.ts'
import { engineQuery, useEngine } from './engine.ts'
import type { Services } from './services.ts'

// Reads that many screens need, declared once so that they share one answer.

const SETUP = ['sources', 'catalog', 'agents'] as const
const STATUS = [...SETUP, 'calls', 'settings'] as const

export const SESSIONS = ['sessions', 'sources', 'agents'] as const

export function useSources(): UseQueryResult<Output<'sources.list'>> {
  return useEngine('sources.list', {}, SETUP)
}

/** One of the listed Sources, for a row or a pane that only has its id. */
export function useListedSource(id: string): Source | undefined {
  return useSources().data?.sources.find(({ source_id }) => source_id === id)
}

export function useAgents(): UseQueryResult<Output<'agents.list'>> {
  return useEngine('agents.list', {}, SETUP)
}

export function useStatus(): UseQueryResult<Output<'system.status'>> {
  return useEngine('system.status', {}, STATUS)
}

/** Oldest first, and without their arguments. */
export function useHeldCalls(): UseQueryResult<Output<'held.summaries'>> {
  return useEngine('held.summaries', {}, ['held'])
}

/** What needs attention. Status has one item for all held Calls, and the window lists each. */
export function useAttention(): { held: HeldSummary[]; others: AttentionItem[]; count: number } {
  const held = useHeldCalls().data?.calls ?? []
  const others = useStatus().data?.attention.filter(({ kind }) => kind !== 'held_calls') ?? []
  return { held, others, count: held.length + others.length }
}

export function useRules(): UseQueryResult<Output<'rules.list'>> {
  return useEngine('rules.list', {}, ['rules', 'sources', 'agents'])
}

/** The live sessions, of one Source if it is given, without their memory. */
export function useSessions(source?: string): UseQueryResult<Output<'sessions.list'>> {
  return useEngine('sessions.list', { source, memory: false }, SESSIONS)
}

export function useBackupState(): UseQueryResult<Output<'backup.state'>> {
  return useEngine('backup.state', {}, ['settings', 'sources', 'agents'])
}

/** Lets the engine work on what Status shows while React renders for the first time. */
export function readAhead({ queries, invoke }: Services): void {
  void Promise.allSettled([
    queries.query(engineQuery(invoke, 'sources.list', {}, SETUP)),
    queries.query(engineQuery(invoke, 'system.status', {}, STATUS)),
  ])
}
