import { Group } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Task } from '../../../shared/contract/tasks.ts'
import { formatCount } from '../../../shared/text.ts'
import { Tag } from '../../components/badges.tsx'
import type { Tone } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { formatDuration } from '../../components/format.ts'
import { QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { navigate, routeTo } from '../../services/route.ts'
import { NothingListed, useCallQuery } from './call-filters.tsx'
import { ListToolbar } from './list-toolbar.tsx'
import { useLiveRows } from './live-rows.ts'
import { TIME_CELL_WIDTH, TimeCell } from './time-cell.tsx'
import classes from './tasks.module.css'

const STOPPED = 'Blocked, denied, unsupported, cancelled before send, or other'

function Outcomes({ task }: { task: Task }): ReactNode {
  const { calls, running, succeeded, failed, outcome_unknown } = task
  if (succeeded === calls) return <span className={classes.quiet}>All succeeded</span>
  const parts: [number, string, Tone][] = [
    [running, 'running', 'blue'],
    [outcome_unknown, 'unknown', 'orange'],
    [failed, 'failed', 'red'],
    [calls - running - succeeded - failed - outcome_unknown, 'stopped', 'yellow'],
  ]
  return (
    <Group gap={4} wrap="nowrap">
      {parts
        .filter(([count]) => count > 0)
        .map(([count, word, tone]) => (
          <Tag key={word} tone={tone} title={word === 'stopped' ? STOPPED : undefined}>
            {formatCount(count)} {word}
          </Tag>
        ))}
    </Group>
  )
}

const COLUMNS: Column<Task>[] = [
  {
    header: 'Last Call',
    width: TIME_CELL_WIDTH,
    cell: (task) => <TimeCell at={task.last_call_at} />,
  },
  { header: 'Agent', width: '1.3fr', cell: (task) => task.agent_name },
  {
    header: 'Began with',
    width: '2fr',
    cell: (task) => task.first_tool_name && <Untrusted text={task.first_tool_name} mono />,
  },
  { header: 'Outcomes', width: '1.7fr', cell: (task) => <Outcomes task={task} /> },
  { header: 'Calls', width: 56, align: 'right', cell: (task) => formatCount(task.calls) },
  {
    header: 'Span',
    width: 90,
    align: 'right',
    hideBelow: 800,
    cell: (task) => (
      <span className={classes.quiet}>
        {task.calls > 1 &&
          formatDuration(Date.parse(task.last_call_at) - Date.parse(task.started_at))}
      </span>
    ),
  },
]

export function TasksView(): ReactNode {
  const list = useLiveRows('tasks.list', useCallQuery(), (page) => page.tasks)
  return (
    <>
      <ListToolbar list={list} />
      <QueryView query={list.query}>
        {() =>
          list.rows.length === 0 ? (
            <NothingListed noun="Tasks" />
          ) : (
            <DataTable
              key={list.key}
              label="Tasks"
              columns={COLUMNS}
              rows={list.rows}
              rowKey={(task) => task.id}
              onOpen={(task) => navigate(routeTo('/tasks', { task: task.id }))}
              onEndReached={list.readOlder}
            />
          )
        }
      </QueryView>
    </>
  )
}
