import { TextInput, type TextInputProps } from '@mantine/core'
import type { ReactNode } from 'react'
import { createStore, type StoreApi, useStore } from 'zustand'
import { useKept } from '../../services/kept.ts'

/** The key of the note that goes on all the ticked Calls. Every other key is a Call's id. */
export const TICKED = 'ticked'

/** The notes typed in the unknown queue. They outlive their row and the screen. */
export function useNotes(): StoreApi<Partial<Record<string, string>>> {
  return useKept('notes on Calls', () => createStore(() => ({})))
}

export function NoteInput({ about, ...input }: { about: string } & TextInputProps): ReactNode {
  const notes = useNotes()
  const note = useStore(notes, (all) => all[about] ?? '')
  return (
    <TextInput
      size="xs"
      maxLength={2000}
      value={note}
      onChange={(event) => notes.setState({ [about]: event.target.value })}
      {...input}
    />
  )
}
