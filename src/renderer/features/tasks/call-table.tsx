import type { ReactNode } from 'react'
import { VERDICT } from '../../../shared/call-words.ts'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { REASON } from '../../../shared/explanations.ts'
import { useFilters } from '../../app/route.ts'
import { OutcomeBadge } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column, Rows } from '../../components/data-table.tsx'
import { formatDuration } from '../../components/format.ts'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './tasks.module.css'

export function toolNameOf(call: RecordedCall): string {
  return call.model_tool_name ?? call.native_tool_name ?? '(no name)'
}

function remarkOn({ reason, resolution }: RecordedCall): string | null {
  return resolution ? VERDICT[resolution.verdict] : reason && REASON[reason].label
}

const COLUMNS: Column<RecordedCall>[] = [
  {
    header: 'Started',
    width: 136,
    hideBelow: 480,
    cell: (call) => (
      <span className={classes.quiet}>
        <Time at={call.started_at} />
      </span>
    ),
  },
  { header: 'Tool', width: '3fr', cell: (call) => <Untrusted text={toolNameOf(call)} mono /> },
  { header: 'Source', width: '1.5fr', hideBelow: 860, cell: (call) => call.source_name },
  { header: 'Agent', width: '1.5fr', hideBelow: 660, cell: (call) => call.agent_name },
  { header: 'Outcome', width: 140, cell: (call) => <OutcomeBadge outcome={call.outcome} /> },
  {
    header: 'Reason',
    width: '1.6fr',
    hideBelow: 980,
    cell: (call) => <span className={classes.quiet}>{remarkOn(call)}</span>,
  },
  {
    header: 'Took',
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
  onEndReached: () => void
}

export function CallTable(table: CallTableProps): ReactNode {
  const [{ call }, setFilters] = useFilters()
  return (
    <DataTable
      {...table}
      columns={COLUMNS}
      rowKey={(row) => row.id}
      selectedKey={call}
      onSelect={(row) => setFilters({ call: row.id }, { replace: call !== undefined })}
    />
  )
}
