import { Button, Group, TextInput } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { VERDICT } from '../../../shared/words/calls.ts'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import classes from './tasks.module.css'

interface ReviewProps {
  call: RecordedCall
  onResolved: ((call: RecordedCall) => void) | undefined
}

/** Where the user says whether a Call with an unknown Outcome ran. */
export function Review({ call, onResolved }: ReviewProps): ReactNode {
  const [note, setNote] = useState('')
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
              onClick={() => resolve.mutate({ ids, verdict: null })}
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
          <TextInput
            size="xs"
            aria-label="Note"
            placeholder="How do you know? (optional)"
            maxLength={2000}
            value={note}
            onChange={(event) => setNote(event.target.value)}
          />
          <Group gap={8}>
            {(['ran', 'did_not_run'] as const).map((verdict) => (
              <Button
                key={verdict}
                size="xs"
                variant="default"
                // The next Call of the queue takes this place, and a double click must not mark it too.
                onClick={({ detail }) => detail < 2 && resolve.mutate({ ids, verdict, note })}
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
