import { Button, Checkbox } from '@mantine/core'
import { getHotkeyHandler, useHotkeys } from '@mantine/hooks'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { Input } from '../../../shared/contract/index.ts'
import type { Resolution } from '../../../shared/contract/tasks.ts'
import { counted, formatCount } from '../../../shared/text.ts'
import { VERDICT } from '../../../shared/words/calls.ts'
import { useAction } from '../../services/engine.ts'
import { NoteInput, TICKED, useNotes } from './note.tsx'
import type { Ticks } from './ticks.ts'
import classes from './tasks.module.css'

const KEYS = [
  ['ran', 'R'],
  ['did_not_run', 'N'],
] as const

interface MarkingBarProps {
  ticks: Ticks
  /** How many Calls wait. */
  total: number
  onTickAll: () => void
  onMarked: (ids: readonly string[]) => void
}

/** Marks all the ticked Calls at once, and takes the last such marking back. */
export function MarkingBar({ ticks, total, onTickAll, onMarked }: MarkingBarProps): ReactNode {
  const notes = useNotes()
  const [marked, setMarked] = useState<Input<'calls.resolve'>>()
  const resolve = useAction('calls.resolve', {
    onSuccess(_, input) {
      const undone = input.verdict === null
      ticks.set(undone ? input.ids : [])
      notes.setState((all) => ({ [TICKED]: undone ? all[TICKED] || marked?.note : '' }))
      if (!undone) onMarked(input.ids)
      setMarked(undone ? undefined : input)
    },
  })
  const { ids } = ticks

  function mark(verdict: Resolution['verdict']): void {
    if (ids.length === 0 || resolve.isPending) return
    const typed = notes.getState()
    const own = Object.fromEntries(ids.flatMap((id) => (typed[id] ? [[id, typed[id]]] : [])))
    resolve.mutate({ ids, verdict, note: typed[TICKED], notes: own })
  }
  const hotkeys = KEYS.map(([verdict, key]): [string, () => void] => [key, () => mark(verdict)])
  useHotkeys(hotkeys)

  if (total === 0 && !marked) return null
  return (
    <section className={classes.marking} aria-label="Mark several">
      <Checkbox
        size="xs"
        className={classes.tickAll}
        label={
          ids.length > 0
            ? `${formatCount(ids.length)} of ${formatCount(total)} selected`
            : 'Select all'
        }
        disabled={total === 0}
        checked={ids.length > 0 && ids.length === total}
        indeterminate={ids.length > 0 && ids.length < total}
        // `useHotkeys` leaves every input alone.
        onKeyDown={getHotkeyHandler(hotkeys)}
        onChange={() => (ids.length > 0 ? ticks.set([]) : onTickAll())}
      />
      <NoteInput
        about={TICKED}
        w={180}
        aria-label="Note on the selected Calls"
        placeholder="Note (optional)"
      />
      {KEYS.map(([verdict, key]) => (
        <Button
          key={verdict}
          size="xs"
          variant="default"
          disabled={ids.length === 0}
          aria-keyshortcuts={key}
          rightSection={
            <kbd aria-hidden className={classes.quiet}>
              {key}
            </kbd>
          }
          onClick={() => mark(verdict)}
        >
          {VERDICT[verdict]}
        </Button>
      ))}
      <span role="status" className={classes.markingNote}>
        {marked ? `${counted(marked.ids.length, 'Call')} marked` : 'These may have run.'}
      </span>
      {marked && (
        <Button
          size="xs"
          variant="default"
          onClick={() => resolve.mutate({ ids: marked.ids, verdict: null })}
        >
          Undo
        </Button>
      )}
    </section>
  )
}
