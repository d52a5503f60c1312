import { Group } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Task } from '../../../shared/contract/tasks.ts'
import type { OutcomeFilter } from '../../../shared/domain.ts'
import { formatCount } from '../../../shared/text.ts'
import { clientLabel, folderName } from '../../../shared/words/calls.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { Tag } from '../../components/badges.tsx'
import type { Tone } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { QueryView } from '../../components/states.tsx'
import { TWO_LINE_ROW, TwoLines } from '../../components/two-lines.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { routeTo, useFilters } from '../../services/route.ts'
import { SaveIcon } from '../tests/save-button.tsx'
import { NothingListed, useCallQuery } from './call-filters.tsx'
import { SessionText } from './call-table.tsx'
import { ListToolbar } from './list-toolbar.tsx'
import { useLiveRows } from './live-rows.ts'
import { TIME_CELL_WIDTH, TimeCell } from './time-cell.tsx'
import classes from './tasks.module.css'

const STOPPED =
  'Blocked, denied, unsupported, cancelled before send, stopped by the safety check, or other'

/** A Task's counts are of all its Calls, so their lists leave the screen's filters behind. */
function CountLink(link: { task: Task; outcome?: OutcomeFilter; children: ReactNode }): ReactNode {
  return (
    <Link
      className={classes.countLink}
      to={routeTo('/tasks', { task: link.task.id, outcome: link.outcome })}
    >
      {link.children}
    </Link>
  )
}

function runningWord({ running, waiting }: Task): string {
  if (waiting === running) return 'waiting'
  return waiting > 0 ? `running, ${formatCount(waiting)} waiting` : 'running'
}

function Outcomes({ task }: { task: Task }): ReactNode {
  const { calls, running, succeeded, failed, outcome_unknown } = task
  if (succeeded === calls) return <span className={classes.quiet}>All succeeded</span>
  const parts: [number, string, Tone, OutcomeFilter][] = [
    [running, runningWord(task), 'blue', 'running'],
    [outcome_unknown, 'unknown', 'orange', 'outcome_unknown'],
    [failed, 'failed', 'red', 'failed'],
    [calls - running - succeeded - failed - outcome_unknown, 'stopped', 'yellow', 'stopped'],
  ]
  return (
    <Group gap={4} wrap="nowrap">
      {parts
        .filter(([count]) => count > 0)
        .map(([count, word, tone, outcome]) => (
          <CountLink key={word} task={task} outcome={outcome}>
            <Tag tone={tone} title={word === 'stopped' ? STOPPED : undefined}>
              {formatCount(count)} {word}
            </Tag>
          </CountLink>
        ))}
    </Group>
  )
}

function Caller({ task: { agent_name, session } }: { task: Task }): ReactNode {
  if (!session) return agent_name
  const text = [folderName(session), clientLabel(session)].filter(Boolean).join(' · ')
  return <TwoLines under={<SessionText session={session} text={text} />}>{agent_name}</TwoLines>
}

const COLUMNS: Column<Task>[] = [
  {
    header: 'Last Call',
    width: TIME_CELL_WIDTH,
    cell: (task) => <TimeCell at={task.last_call_at} />,
  },
  { header: 'Agent', width: '2fr', cell: (task) => <Caller task={task} /> },
  {
    header: 'Began with',
    width: '2fr',
    cell: (task) => task.first_tool_name && <Untrusted text={task.first_tool_name} mono />,
  },
  { header: 'Outcomes', width: '2fr', cell: (task) => <Outcomes task={task} /> },
  {
    header: 'Calls',
    width: 56,
    align: 'right',
    cell: (task) => <CountLink task={task}>{formatCount(task.calls)}</CountLink>,
  },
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
  {
    header: 'Test',
    width: 44,
    align: 'right',
    cell: (task) => <SaveIcon recorded={{ task: task.id }} />,
  },
]

export function TasksView(): ReactNode {
  const [, setFilters] = useFilters()
  const list = useLiveRows('tasks.list', useCallQuery(), (page) => page.tasks)
  return (
    <>
      <ListToolbar list={list} noun="Task" />
      <QueryView query={list.query}>
        {() =>
          list.rows.length === 0 ? (
            <NothingListed noun="Tasks" />
          ) : (
            <DataTable
              key={list.key}
              label="Tasks"
              columns={COLUMNS}
              rowHeight={TWO_LINE_ROW}
              rows={list.rows}
              rowKey={(task) => task.id}
              onOpen={(task) => setFilters({ view: null, task: task.id })}
              onEndReached={list.readOlder}
            />
          )
        }
      </QueryView>
    </>
  )
}
