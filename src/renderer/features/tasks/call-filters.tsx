import { Button } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { IconListDetails } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { CALL_KINDS, type CallKind } from '../../../shared/call-kinds.ts'
import type { Input } from '../../../shared/contract/index.ts'
import { OUTCOME_FILTERS, OUTCOMES, REASONS } from '../../../shared/domain.ts'
import { OUTCOME, REASON } from '../../../shared/explanations.ts'
import { HOUR, timestamp } from '../../../shared/time.ts'
import { Empty } from '../../components/states.tsx'
import { routeTo, useFilters } from '../../services/route.ts'
import { PeriodPicker, PRESETS } from './filters/period-picker.tsx'
import {
  AgentAndSourceFilters,
  FilterChip,
  FilterSelect,
  ToolFilters,
} from './filters/selection-filters.tsx'
import { oneOf, selectionIn } from './filters/selection.ts'

const ANY_TIME = { label: 'Any time', hours: Infinity }
const OUTCOME_OPTIONS = [
  ...OUTCOMES.map((value) => ({ value, label: OUTCOME[value].label })),
  { value: 'running', label: 'Running' },
  { value: 'confirmed', label: 'Confirmed' },
  { value: 'stopped', label: 'Stopped' },
  { value: 'counted', label: 'Counted' },
]
const REASON_OPTIONS = REASONS.map((value) => ({ value, label: REASON[value].label }))
const LACKING = { source: 'a Source', name: 'a model name' }
const ONLY: Record<CallKind, string> = {
  tool: 'Tool Calls',
  prompt: 'Prompts',
  resource: 'Resources',
}
const TYPING_PAUSE_MS = 150

/** The filters that the unknown queue has too. */
export function useQueueQuery(): Input<'calls.unknown'> {
  const [route] = useFilters()
  return { ...selectionIn(route), reason: oneOf(REASONS, route.reason) }
}

export function useCallQuery(): Input<'calls.list'> {
  const [route] = useFilters()
  const [words] = useDebouncedValue(route.q?.trim(), TYPING_PAUSE_MS)
  return {
    ...useQueueQuery(),
    outcome: oneOf(OUTCOME_FILTERS, route.outcome),
    kind: oneOf(CALL_KINDS, route.kind),
    query: words || undefined,
    task: route.task,
    without: oneOf(['source', 'name'], route.without),
    playground: route.playground === 'no' ? false : undefined,
  }
}

/** Enough of a Task's id to tell it apart: the start of a trace id, or the end of a Call's. */
export function shortTaskId(id: string): string {
  return id.includes('-') ? id.slice(0, 8) : id.slice(-8)
}

export function QueueFilters({ children }: { children?: ReactNode }): ReactNode {
  const [, setFilters] = useFilters()
  const { since, until } = useQueueQuery()
  return (
    <>
      <AgentAndSourceFilters />
      <ToolFilters />
      {children}
      <FilterSelect name="reason" label="Reason" options={REASON_OPTIONS} />
      <PeriodPicker
        presets={[ANY_TIME, ...PRESETS]}
        preset={ANY_TIME}
        bounds={{ since, until }}
        onBounds={(bounds) => setFilters({ ...bounds })}
        onPreset={({ hours }) =>
          setFilters({
            since: hours === Infinity ? null : timestamp(Date.now() - hours * HOUR),
            until: null,
          })
        }
      />
    </>
  )
}

export function CallFilters(): ReactNode {
  const { task, without, kind } = useCallQuery()
  return (
    <>
      <QueueFilters>
        <FilterSelect name="outcome" label="Outcome" options={OUTCOME_OPTIONS} />
      </QueueFilters>
      {without && <FilterChip name="without" label="Without" text={LACKING[without]} />}
      {kind && <FilterChip name="kind" label="Only" text={ONLY[kind]} />}
      {task && <FilterChip name="task" label="Task" text={shortTaskId(task)} />}
      <FilterChip name="playground" label="Playground" text="left out" />
    </>
  )
}

export function isFiltered(query: object): boolean {
  return Object.values(query).some((value) => value !== undefined)
}

export function NothingMatches({ noun }: { noun: 'Calls' | 'Tasks' }): ReactNode {
  const [{ view }] = useFilters()
  const clear = (
    <Button variant="default" component={Link} to={routeTo('/tasks', { view })}>
      Clear the filters
    </Button>
  )
  return (
    <Empty title={`No ${noun} match`} action={clear}>
      No {view === 'unknown' ? 'Call in the queue' : 'retained Call'} passes all of these filters.
    </Empty>
  )
}

export function NothingListed({ noun }: { noun: 'Calls' | 'Tasks' }): ReactNode {
  if (isFiltered(useCallQuery())) return <NothingMatches noun={noun} />
  const open = (
    <Button component={Link} to="/playground">
      Open the Playground
    </Button>
  )
  return (
    <Empty icon={IconListDetails} title={`No ${noun} yet`} action={open}>
      Each Call that an Agent makes through the gateway appears here as it starts. You can also make
      one yourself.
    </Empty>
  )
}
