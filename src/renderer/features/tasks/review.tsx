import { Button, Group } from '@mantine/core'
import type { ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { VERDICT } from '../../../shared/words/calls.ts'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { NoteInput, useNotes } from './note.tsx'
import classes from './tasks.module.css'

interface ReviewProps {
  call: RecordedCall
  onResolved: ((call: RecordedCall) => void) | undefined
}

/** Where the user says whether a Call with an unknown Outcome ran. */
export function Review({ call, onResolved }: ReviewProps): ReactNode {
  const notes = useNotes()
  const resolve = useAction('calls.resolve', {
    onSuccess: (_, { verdict }) => verdict && onResolved?.(call),
  })
  const { resolution } = call
  const ids = [call.id]
  return (
    <section className={classes.review} aria-label="Review">
      {resolution ? (
        <>
          <Group justify="space-between" wrap="nowrap">
            <span>
              <strong>{VERDICT[resolution.verdict]}.</strong>{' '}
              <span className={classes.quiet}>
                Marked <Time at={resolution.resolved_at} precision="minute" />
              </span>
            </span>
            <Button
              size="xs"
              variant="default"
              onClick={() => {
                notes.setState({ [call.id]: resolution.note })
                resolve.mutate({ ids, verdict: null })
              }}
            >
              Undo
            </Button>
          </Group>
          {resolution.note && <Untrusted text={resolution.note} block />}
        </>
      ) : (
        <>
          <span>
            <strong>Did it run?</strong>{' '}
            <span className={classes.quiet}>Your answer changes no figure.</span>
          </span>
          <NoteInput about={call.id} aria-label="Note" placeholder="How do you know? (optional)" />
          <Group gap={8}>
            {(['ran', 'did_not_run'] as const).map((verdict) => (
              <Button
                key={verdict}
                size="xs"
                variant="default"
                onClick={() => resolve.mutate({ ids, verdict, note: notes.getState()[call.id] })}
              >
                {VERDICT[verdict]}
              </Button>
            ))}
          </Group>
        </>
      )}
    </section>
  )
}
