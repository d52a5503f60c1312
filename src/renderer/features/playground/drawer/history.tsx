import { Anchor } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { RecordedCall } from '../../../../shared/contract/tasks.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { formatDuration } from '../../../../shared/words/durations.ts'
import { OutcomeBadge } from '../../../components/badges.tsx'
import { type Column, DataTable } from '../../../components/data-table.tsx'
import { QueryView } from '../../../components/states.tsx'
import { Time } from '../../../components/time.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useAction, useEngine } from '../../../services/engine.ts'
import { openRecorded, useBenches } from '../state/benches.ts'
import { variablesOf } from '../state/reads.ts'
import type { Subject } from '../state/subject.ts'
import { Compare } from './compare.tsx'
import { Nothing } from './parts.tsx'

const HISTORY_LENGTH = 100

const COLUMNS: Column<RecordedCall>[] = [
  { header: 'Started', width: 110, cell: (call) => <Time at={call.started_at} /> },
  { header: 'Outcome', width: 140, cell: (call) => <OutcomeBadge outcome={call.outcome} /> },
  {
    header: 'Reason',
    cell: ({ reason, error, read_name }) => (
      <Untrusted text={error ?? (reason ? REASON[reason].label : (read_name ?? ''))} />
    ),
  },
  {
    header: 'Duration',
    width: 70,
    align: 'right',
    cell: ({ duration_ms }) => duration_ms !== null && formatDuration(duration_ms),
  },
]

function isOf({ kind, name }: Subject, { read_name }: RecordedCall): boolean {
  if (kind === 'template') return variablesOf(name, read_name ?? '') !== undefined
  return kind === 'tool' || read_name === name
}

interface HistoryProps {
  subject: Subject
  callId: string | undefined
}

export function History({ subject, callId }: HistoryProps): ReactNode {
  const { source, kind, name } = subject
  const store = useBenches()
  const filter =
    kind === 'tool'
      ? { native_tool: name }
      : { kind: kind === 'prompt' ? kind : ('resource' as const) }
  const query = useEngine(
    'calls.list',
    { ...filter, agent: PLAYGROUND.id, source, limit: HISTORY_LENGTH },
    ['calls'],
  )
  const read = useAction('calls.get')
  // Only the latest choice is opened, and on the bench whose history it was chosen from.
  const open = ({ id }: RecordedCall): void =>
    read.mutate({ id }, { onSuccess: (call) => openRecorded(store, subject, call) })
  const calls = query.data?.calls.filter((call) => isOf(subject, call)) ?? []
  const [compared, compare] = useState<[string, string]>()
  const shownAt = Math.max(
    0,
    calls.findIndex(({ id }) => id === callId),
  )
  function compareCell(call: RecordedCall): ReactNode {
    const shown = calls[shownAt]
    if (!shown || shown === call) return null
    // The list has the newest first.
    const ids: [string, string] =
      calls.indexOf(call) > shownAt ? [call.id, shown.id] : [shown.id, call.id]
    return (
      <Anchor component="button" size="xs" onClick={() => compare(ids)}>
        Compare
      </Anchor>
    )
  }
  const history = (
    <QueryView query={query}>
      {() =>
        calls.length === 0 ? (
          <Nothing>
            Your runs of this appear here. Choose one to get its arguments and result back.
          </Nothing>
        ) : (
          <DataTable
            label="History"
            hideHeader
            rowHeight={30}
            columns={[
              ...COLUMNS,
              { header: 'Compare', width: 60, align: 'right', cell: compareCell },
            ]}
            rows={calls}
            rowKey={(call) => call.id}
            selectedKey={callId}
            onSelect={open}
          />
        )
      }
    </QueryView>
  )
  return (
    <>
      {history}
      {compared && <Compare ids={compared} onClose={() => compare(undefined)} />}
    </>
  )
}
