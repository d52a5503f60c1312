import { Text } from '@mantine/core'
import { memo, type ReactNode } from 'react'
import type { SlotProps } from '../../app/feature.ts'
import { QueryView } from '../../components/states.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useEngine } from '../../services/engine.ts'
import classes from './traffic.module.css'

const SHOWN = 100

const Burst = memo(function Burst(props: { at: string; text: string; isNote: boolean }): ReactNode {
  return (
    <div className={classes.burst} data-note={props.isNote}>
      <Time at={props.at} />
      <Untrusted text={props.text} block />
    </div>
  )
})

/** What a command has written to stderr lately, and how it ended. It follows the end. */
export function StderrLog({ sourceId: source }: SlotProps['playground.tab']): ReactNode {
  const query = useEngine(
    'traffic.list',
    { source, kinds: ['stderr', 'note'], whole: true, limit: SHOWN },
    ['wire'],
  )
  return (
    <QueryView query={query}>
      {({ messages }) =>
        messages.length === 0 ? (
          <Text c="dimmed" px="lg" py="sm">
            What a local command writes to stderr appears here.
          </Text>
        ) : (
          // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard has to scroll it
          <div role="log" aria-label="stderr" aria-live="off" tabIndex={0} className={classes.log}>
            <div>
              {messages.map(
                ({ id, at, text, kind }) =>
                  text && <Burst key={id} at={at} text={text} isNote={kind === 'note'} />,
              )}
            </div>
          </div>
        )
      }
    </QueryView>
  )
}
