import type { ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { REASON } from '../../../shared/explanations.ts'
import { VERDICT } from '../../../shared/words/calls.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { OutcomeBadge } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useFilters } from '../../services/route.ts'
import { TIME_CELL_WIDTH, TimeCell } from './time-cell.tsx'
import classes from './tasks.module.css'

export function toolNameOf(call: RecordedCall): string {
  return call.model_tool_name ?? call.native_tool_name ?? '(no name)'
}

function remarkOn({ reason, resolution }: RecordedCall): string | null {
  return resolution ? VERDICT[resolution.verdict] : reason && REASON[reason].label
}

const STARTED: Column<RecordedCall> = {
  header: 'Started',
  width: TIME_CELL_WIDTH,
  hideBelow: 480,
  cell: (call) => <TimeCell at={call.started_at} />,
}

const SUBJECT: Column<RecordedCall>[] = [
  { header: 'Tool', width: '3.6fr', cell: (call) => <Untrusted text={toolNameOf(call)} mono /> },
  { header: 'Source', width: '1.5fr', hideBelow: 860, cell: (call) => call.source_name },
  { header: 'Agent', width: '1.5fr', hideBelow: 660, cell: (call) => call.agent_name },
]

const REMARK: Column<RecordedCall> = {
  header: 'Reason',
  width: '1.8fr',
  cell: (call) => <span className={classes.quiet}>{remarkOn(call)}</span>,
}

/** Every Call in the queue has the same Outcome, so its reason takes the place. */
export const QUEUE_COLUMNS = [STARTED, ...SUBJECT, REMARK]

const COLUMNS: Column<RecordedCall>[] = [
  STARTED,
  ...SUBJECT,
  { header: 'Outcome', width: 140, cell: (call) => <OutcomeBadge outcome={call.outcome} /> },
  { ...REMARK, hideBelow: 980 },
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
