import type { UseQueryResult } from '@tanstack/react-query'
import type { FitReport } from '../../../shared/contract/fit.ts'
import { useEngine } from '../../services/engine.ts'

export function useFit(scope: { agent: string } | { source: string }): UseQueryResult<FitReport> {
  return useEngine('fit.report', scope, ['catalog', 'agents', 'sources'])
}
