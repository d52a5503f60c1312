import { createStore, type StoreApi } from 'zustand'
import type { HeldSummary } from '../../../shared/contract/held.ts'
import { useKept } from '../../services/kept.ts'

type Notes = StoreApi<Partial<Record<string, { text: string; call: HeldSummary }>>>

/** The notes that were typed and not sent, by Call id. They outlive the screen, and the Call. */
export function useNotes(): Notes {
  return useKept('notes on held Calls', () => createStore(() => ({})))
}

export function setNote(notes: Notes, call: HeldSummary, text: string): void {
  notes.setState({ [call.id]: text === '' ? undefined : { text, call } })
}
