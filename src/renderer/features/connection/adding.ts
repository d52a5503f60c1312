import { useKept } from '../../services/kept.ts'
import type { Draft } from './draft.ts'

export interface Pasted {
  draft: Draft
  problems: string[]
}

interface Adding {
  pasted: Pasted[]
  /** Of the pasted server that the form shows. */
  position: number
  edits: Partial<Draft>
}

export function startAdding(pasted: Pasted[] = [], position = 0): Adding {
  return { pasted, position, edits: {} }
}

/** What the form holds until it is saved or cancelled. A route would put its secrets in history. */
export function useAdding(): Adding {
  return useKept('adding', () => startAdding())
}
