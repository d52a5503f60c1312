import type { UseQueryResult } from '@tanstack/react-query'
import type { Output } from '../../shared/contract/index.ts'
import { useEngine } from './engine.ts'

// Reads that many screens need, declared once so that they share one answer.

export function useSources(): UseQueryResult<Output<'sources.list'>> {
  return useEngine('sources.list', {}, ['sources', 'catalog', 'agents'])
}

export function useAgents(): UseQueryResult<Output<'agents.list'>> {
  return useEngine('agents.list', {}, ['agents', 'sources', 'catalog'])
}

export function useStatus(): UseQueryResult<Output<'system.status'>> {
  return useEngine('system.status', {}, ['sources', 'catalog', 'agents', 'calls', 'settings'])
}
