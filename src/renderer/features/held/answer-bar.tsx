import { Button, type ButtonProps, TextInput } from '@mantine/core'
import { useTimeout } from '@mantine/hooks'
import { type ReactNode, useState } from 'react'
import { useStore } from 'zustand'
import type { HeldSummary } from '../../../shared/contract/held.ts'
import { ErrorNotice } from '../../components/notice.tsx'
import { TimeLeft } from '../../components/time.tsx'
import { useAction } from '../../services/engine.ts'
import { useHeldCalls } from '../../services/reads.ts'
import { Ending } from './ending.tsx'
import { setNote, useNotes } from './notes.ts'
import classes from './held.module.css'

/** A press this soon after the Call came into view was meant for whatever was there before. */
const UNSEEN_MS = 600

interface AnswerBarProps {
  call: HeldSummary
  /** False where only what the list says of the Call is left to show. */
  isShown: boolean
}

/**
 * Answers one Call, for as long as it is mounted: give it that Call's id as its key. When the Call
 * leaves, the buttons stay where they are and do nothing, so no press can reach another.
 */
export function AnswerBar({ call, isShown }: AnswerBarProps): ReactNode {
  const { id } = call
  const waiting = useHeldCalls().data?.calls.find((it) => it.id === id)
  const notes = useNotes()
  const note = useStore(notes, (all) => all[id]?.text ?? '')
  const [seen, setSeen] = useState(false)
  useTimeout(() => setSeen(true), UNSEEN_MS, { autoInvoke: true })
  const allow = useAction('held.allow', { inlineError: true })
  const decline = useAction('held.decline', {
    inlineError: true,
    onSuccess(_, sent) {
      if (notes.getState()[id]?.text === sent.note) setNote(notes, call, '')
    },
  })
  const isAnswered = [allow, decline].some((it) => it.isPending || it.isSuccess)
  const canAnswer = waiting !== undefined && isShown && seen && !isAnswered
  // Not `disabled`, which would drop the focus.
  const state: ButtonProps & { 'aria-disabled': boolean } = {
    'aria-disabled': !canAnswer,
    'data-disabled': !canAnswer,
  }
  const isUnsent = !waiting && note !== '' && !decline.isPending

  return (
    <div className={classes.answer}>
      <ErrorNotice error={isAnswered ? null : (allow.error ?? decline.error)} />
      <div className={classes.standing}>
        {waiting && (
          <span className={classes.quiet}>
            Nothing has been sent. <TimeLeft until={waiting.expires_at} /> to answer.
          </span>
        )}
        <output>
          {!waiting && <Ending id={id} />}
          {isUnsent && <span className={classes.unsent}>Your note was not sent.</span>}
        </output>
      </div>
      <div className={classes.choices}>
        <Button {...state} onClick={() => canAnswer && allow.mutate({ id })}>
          Allow once
        </Button>
        <Button
          {...state}
          variant="default"
          onClick={() => canAnswer && allow.mutate({ id, session: true })}
        >
          Allow this Tool for this session
        </Button>
        <form
          onSubmit={(event) => {
            event.preventDefault()
            if (canAnswer) decline.mutate({ id, note })
          }}
        >
          <TextInput
            flex={1}
            maxLength={2000}
            aria-label="Note to the Agent"
            placeholder="Tell the Agent why (optional)"
            value={note}
            onChange={(event) => setNote(notes, call, event.currentTarget.value)}
          />
          <Button {...state} type="submit" variant="light" color="red">
            Decline
          </Button>
        </form>
      </div>
    </div>
  )
}
