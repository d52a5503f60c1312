import { IconMessageQuestion } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { RecordedCall, RecordedSession } from '../../../shared/contract/tasks.ts'
import { REASON } from '../../../shared/explanations.ts'
import { counted } from '../../../shared/text.ts'
import {
  calledName,
  clientLabel,
  folderName,
  KIND,
  VERDICT,
  WAITING,
} from '../../../shared/words/calls.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { HeldBadge, OutcomeBadge, Tag } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useFilters } from '../../services/route.ts'
import { TIME_CELL_WIDTH, TimeCell } from './time-cell.tsx'
import classes from './tasks.module.css'

/** Its Outcome, or how it is running. */
export function CallState({ call }: { call: RecordedCall }): ReactNode {
  if (call.hold?.state === 'waiting') return <HeldBadge />
  if (!call.waiting) return <OutcomeBadge outcome={call.outcome} />
  return (
    <Tag tone="blue" icon={IconMessageQuestion} title={WAITING}>
      Awaiting answer
    </Tag>
  )
}

function CalledName({ call, withSource }: { call: RecordedCall; withSource: boolean }): ReactNode {
  return (
    <>
      {call.kind !== 'tool' && <span className={classes.kind}>{KIND[call.kind]}</span>}
      <Untrusted text={calledName(call)} mono />
      {withSource && call.source_name && (
        <span className={classes.quiet}> · {call.source_name}</span>
      )}
    </>
  )
}

/** Short text about a session, with all that is known of it as a tooltip. */
export function SessionText(props: {
  session: RecordedSession | null
  text: string | undefined
}): ReactNode {
  const { session, text } = props
  const title = [clientLabel(session), session?.folder].filter(Boolean).join('\n')
  return (
    text && (
      <span className={classes.quiet} title={title}>
        <Untrusted text={text} />
      </span>
    )
  )
}

function Caller({ call: { agent_name, session } }: { call: RecordedCall }): ReactNode {
  const folder = folderName(session)
  return (
    <>
      {agent_name}
      <SessionText session={session} text={folder && ` · ${folder}`} />
    </>
  )
}

function remarkOn({ reason, resolution, round_count }: RecordedCall): string | null {
  if (resolution) return VERDICT[resolution.verdict]
  if (reason) return REASON[reason].label
  return round_count > 0 ? counted(round_count, 'question') : null
}

/** In a narrower table the Source follows the Tool's name, which two Sources may share. */
const WIDE = 980

const STARTED: Column<RecordedCall> = {
  header: 'Started',
  width: TIME_CELL_WIDTH,
  hideBelow: 480,
  cell: (call) => <TimeCell at={call.started_at} />,
}

const SUBJECT: Column<RecordedCall>[] = [
  {
    header: 'Tool',
    width: '3.6fr',
    cell: (call, narrow) => <CalledName call={call} withSource={narrow} />,
  },
  { header: 'Source', width: '1.5fr', hideBelow: WIDE, cell: (call) => call.source_name },
  {
    header: 'Agent',
    width: '2.5fr',
    hideBelow: 660,
    cell: (call) => <Caller call={call} />,
  },
]

const REMARK: Column<RecordedCall> = {
  header: 'Reason',
  width: '1.6fr',
  cell: (call) => <span className={classes.quiet}>{remarkOn(call)}</span>,
}

/** Every Call in the queue has the same Outcome, so its reason takes the place. */
export const QUEUE_COLUMNS = [STARTED, ...SUBJECT, REMARK]

const COLUMNS: Column<RecordedCall>[] = [
  STARTED,
  ...SUBJECT,
  { header: 'Outcome', width: 140, cell: (call) => <CallState call={call} /> },
  { ...REMARK, hideBelow: WIDE },
  {
    header: 'Duration',
    width: 60,
    align: 'right',
    hideBelow: 560,
    cell: ({ sent, duration_ms }) => (
      <span className={classes.quiet}>
        {sent && duration_ms !== null && formatDuration(duration_ms)}
      </span>
    ),
  },
]

interface CallTableProps {
  label: string
  rows: Rows<RecordedCall>
  columns?: Column<RecordedCall>[]
  onEndReached: () => void
}

export function CallTable(table: CallTableProps): ReactNode {
  const [{ call }, setFilters] = useFilters()
  return (
    <DataTable
      columns={COLUMNS}
      {...table}
      rowKey={(row) => row.id}
      selectedKey={call}
      onSelect={(row) => setFilters({ call: row.id }, { replace: call !== undefined })}
    />
  )
}
