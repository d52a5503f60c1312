import type { UseQueryResult } from '@tanstack/react-query'
import { useState } from 'react'
import type { HeldCall, HeldSummary } from '../../../shared/contract/held.ts'
import { useEngine } from '../../services/engine.ts'
import { useHeldCalls } from '../../services/reads.ts'

/** Read once: its arguments may be large, and they stay in view after it has ended. */
export function useHeldCall(id: string): UseQueryResult<HeldCall> {
  return useEngine('held.get', { id }, [])
}

/** Why a Call is held can change while it waits: a rule is added, or it becomes a repeat. */
export function useLatest(call: HeldSummary): HeldSummary {
  const waiting = useHeldCalls().data?.calls.find(({ id }) => id === call.id)
  const [latest, setLatest] = useState(call)
  if (waiting && waiting !== latest) setLatest(waiting)
  return waiting ?? latest
}
