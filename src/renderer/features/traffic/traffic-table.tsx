import type { ReactNode } from 'react'
import type { TrafficMessage } from '../../../shared/contract/traffic.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import {
  isOfGoodHandshake,
  trafficArrow,
  trafficDetail,
  trafficSize,
  trafficStatus,
  trafficTitle,
} from '../../../shared/words/traffic.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import type { LiveRows } from '../tasks/live-rows.ts'
import classes from './traffic.module.css'

function faint(content: ReactNode): ReactNode {
  return <span className={classes.faint}>{content}</span>
}

function what(message: TrafficMessage): ReactNode {
  const { direction, kind, name } = message
  return (
    <span className={classes.message}>
      <span
        role="img"
        className={classes.arrow}
        data-direction={direction}
        aria-label={direction ?? kind}
      >
        {trafficArrow(message)}
      </span>
      <span className={classes.method} data-kind={kind}>
        <Untrusted text={trafficTitle(message)} />
      </span>{' '}
      {name !== null && (
        <span className={classes.name}>
          <Untrusted text={name} />{' '}
        </span>
      )}
      {faint(<Untrusted text={trafficDetail(message)} />)}
    </span>
  )
}

export function statusOf(message: TrafficMessage): ReactNode {
  return (
    <span
      className={classes.status}
      data-state={isOfGoodHandshake(message) ? undefined : message.state}
    >
      {trafficStatus(message)}
    </span>
  )
}

const COLUMNS: Column<TrafficMessage>[] = [
  { header: 'Time', width: 132, hideBelow: 640, cell: ({ at }) => faint(<Time at={at} />) },
  { header: 'Message', cell: what },
  {
    header: 'Session',
    width: 130,
    hideBelow: 900,
    cell: ({ session, session_id }) => (
      <>
        <Untrusted text={session} /> {faint(session_id)}
      </>
    ),
  },
  { header: 'Status', width: 68, hideBelow: 320, cell: statusOf },
  {
    header: 'Duration',
    width: 60,
    align: 'right',
    hideBelow: 440,
    cell: ({ duration_ms }) => duration_ms !== null && formatDuration(duration_ms),
  },
  { header: 'Size', width: 68, align: 'right', hideBelow: 520, cell: trafficSize },
]

interface TrafficTableProps {
  list: LiveRows<TrafficMessage>
  compact: boolean
  selected: TrafficMessage | undefined
  onSelect: (message: TrafficMessage) => void
}

export function TrafficTable({ list, compact, selected, onSelect }: TrafficTableProps): ReactNode {
  return (
    <DataTable
      label="Traffic"
      hideHeader={compact}
      rowHeight={compact ? 26 : 30}
      columns={COLUMNS}
      rows={list.rows}
      rowKey={({ id }) => id}
      selectedKey={selected?.id}
      onSelect={onSelect}
      onEndReached={list.readOlder}
    />
  )
}
