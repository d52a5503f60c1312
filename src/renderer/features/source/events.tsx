import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Timeline } from '../../../shared/contract/timeline.ts'
import { MINUTE } from '../../../shared/time.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { Section } from '../../components/page.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { conditionLabel, lengthOf, NOT_RUNNING, Swatch } from './strip.tsx'
import classes from './source.module.css'
import timelineClasses from './timeline.module.css'

interface Happening {
  at: string
  sign: ReactNode
  text: string
}

const COLUMNS: Column<Happening>[] = [
  {
    header: 'Event',
    cell: ({ sign, text }) => (
      <Group gap="xs" wrap="nowrap">
        <Group w={14} flex="none" justify="center">
          {sign}
        </Group>
        <Text span truncate>
          <Untrusted text={text} />
        </Text>
      </Group>
    ),
  },
  {
    header: 'When',
    width: 124,
    align: 'right',
    cell: ({ at }) => (
      <Text span c="dimmed">
        <Time at={at} precision="minute" />
      </Text>
    ),
  },
]

function happeningsOf({ marks, downtime, intervals }: Timeline): Happening[] {
  const lapses = [
    ...intervals.filter(
      (span) =>
        span.failing ||
        span.state === 'no_record' ||
        (span.state === 'expired' && lengthOf(span) >= MINUTE),
    ),
    ...downtime.map((span) => ({ ...span, ...NOT_RUNNING })),
  ]
  return [
    ...marks.map(({ at, kind, text }) => ({
      at,
      text,
      sign: <span className={timelineClasses.mark} data-kind={kind} />,
    })),
    ...lapses.map((span) => ({
      at: span.since,
      text: `${conditionLabel(span)} for ${formatDuration(lengthOf(span))}`,
      sign: <Swatch {...span} />,
    })),
  ]
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .toReversed()
}

/** The timeline in words, newest first. */
export function Events({ timeline }: { timeline: Timeline }): ReactNode {
  const rows = happeningsOf(timeline)
  return (
    <Section title="In this period">
      {rows.length === 0 ? (
        <Text c="dimmed">No outage, and no change to the catalog or the policy.</Text>
      ) : (
        <div className={classes.events}>
          <DataTable
            label="Events"
            hideHeader
            columns={COLUMNS}
            rows={rows}
            rowHeight={32}
            rowKey={({ at, text }) => `${at}/${text}`}
          />
        </div>
      )}
    </Section>
  )
}
