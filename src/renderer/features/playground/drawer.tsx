import { Tabs, Text } from '@mantine/core'
import { useSessionStorage } from '@mantine/hooks'
import { memo, type ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { PLAYGROUND } from '../../../shared/domain.ts'
import { REASON } from '../../../shared/explanations.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { slotTabs } from '../../app/slot.tsx'
import { OutcomeBadge } from '../../components/badges.tsx'
import { type Column, DataTable } from '../../components/data-table.tsx'
import { QueryView } from '../../components/states.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { type ToolDetail, toolKey } from '../catalog/tool-rows.ts'
import { openRecorded, type Run, useBenches } from './benches.ts'
import tabs from '../../components/route-tabs.module.css'
import classes from './playground.module.css'

const HISTORY_LENGTH = 100

const COLUMNS: Column<RecordedCall>[] = [
  { header: 'Started', width: 150, cell: (call) => <Time at={call.started_at} /> },
  { header: 'Outcome', width: 160, cell: (call) => <OutcomeBadge outcome={call.outcome} /> },
  {
    header: 'Reason',
    cell: ({ reason, error }) => <Untrusted text={error ?? (reason ? REASON[reason].label : '')} />,
  },
  {
    header: 'Duration',
    width: 70,
    align: 'right',
    cell: ({ duration_ms }) => duration_ms !== null && formatDuration(duration_ms),
  },
]

interface DrawerProps {
  tool: ToolDetail
  run: Run | undefined
}

/** The drawer is too low for a full empty state. */
function Nothing({ children }: { children: string }): ReactNode {
  return (
    <Text c="dimmed" px="lg" py="sm">
      {children}
    </Text>
  )
}

function History({ tool, run }: DrawerProps): ReactNode {
  const store = useBenches()
  const filter = {
    agent: PLAYGROUND.id,
    source: tool.source_id,
    native_tool: tool.native_tool_name,
  }
  const query = useEngine('calls.list', { ...filter, limit: HISTORY_LENGTH }, ['calls'])
  const read = useAction('calls.get')
  // Only the latest choice is opened, and on the Tool whose history it was chosen from.
  const open = ({ id }: RecordedCall): void =>
    read.mutate({ id }, { onSuccess: (call) => openRecorded(store, toolKey(tool), call) })
  return (
    <QueryView query={query}>
      {({ calls }) =>
        calls.length === 0 ? (
          <Nothing>
            Your Calls of this Tool appear here. Choose one to get its arguments and result back.
          </Nothing>
        ) : (
          <DataTable
            label="History"
            hideHeader
            rowHeight={30}
            columns={COLUMNS}
            rows={calls}
            rowKey={(call) => call.id}
            selectedKey={run?.phase === 'ended' ? run.call.id : undefined}
            onSelect={open}
          />
        )
      }
    </QueryView>
  )
}

/** What passed between Toolwatch and the server, and the Tool's earlier Calls. */
export const Drawer = memo(function Drawer({ tool, run }: DrawerProps): ReactNode {
  const [tab, setTab] = useSessionStorage({
    key: 'playground: tab',
    defaultValue: '',
    getInitialValueInEffect: false,
  })
  const callId = run?.phase === 'ended' ? run.call.id : undefined
  const all = [
    ...slotTabs('playground.tab', { sourceId: tool.source_id, callId }),
    { id: 'history', title: 'History', content: <History tool={tool} run={run} /> },
  ]
  const chosen = all.find(({ id }) => id === tab) ?? all[0]
  return (
    <Tabs
      value={chosen?.id}
      onChange={(next) => next && setTab(next)}
      keepMounted={false}
      classNames={{
        root: tabs.column,
        list: tabs.list,
        tab: `${tabs.tab} ${classes.tab}`,
        panel: `${tabs.column} ${classes.logs}`,
      }}
    >
      <Tabs.List>
        {all.map(({ id, title }) => (
          <Tabs.Tab key={id} value={id}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {chosen && <Tabs.Panel value={chosen.id}>{chosen.content}</Tabs.Panel>}
    </Tabs>
  )
})
