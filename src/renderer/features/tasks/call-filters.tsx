import { Button } from '@mantine/core'
import { IconListDetails } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Input } from '../../../shared/contract/index.ts'
import { OUTCOMES, REASONS } from '../../../shared/domain.ts'
import { OUTCOME, REASON } from '../../../shared/explanations.ts'
import { HOUR, timestamp } from '../../../shared/time.ts'
import { Empty } from '../../components/states.tsx'
import { routeTo, useFilters } from '../../services/route.ts'
import { PeriodPicker, PRESETS } from './filters/period-picker.tsx'
import {
  AgentAndSourceFilters,
  FilterChip,
  FilterSelect,
  ToolChips,
} from './filters/selection-filters.tsx'
import { oneOf, selectionIn } from './filters/selection.ts'

const ANY_TIME = { label: 'Any time', hours: Infinity }
const OUTCOME_OPTIONS = OUTCOMES.map((value) => ({ value, label: OUTCOME[value].label }))

export function useCallQuery(): Input<'calls.list'> {
  const [route] = useFilters()
  return {
    ...selectionIn(route),
    outcome: oneOf(OUTCOMES, route.outcome),
    reason: oneOf(REASONS, route.reason),
    task: route.task,
    playground: route.playground === 'no' ? false : undefined,
  }
}

/** Enough of a Task's id to tell it apart: the start of a trace id, or the end of a Call's. */
export function shortTaskId(id: string): string {
  return id.includes('-') ? id.slice(0, 8) : id.slice(-8)
}

export function CallFilters(): ReactNode {
  const [, setFilters] = useFilters()
  const { since, until, reason, task } = useCallQuery()
  return (
    <>
      <AgentAndSourceFilters />
      <FilterSelect name="outcome" label="Outcome" options={OUTCOME_OPTIONS} />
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
      <ToolChips />
      {reason && <FilterChip name="reason" label="Reason" text={REASON[reason].label} />}
      {task && <FilterChip name="task" label="Task" text={shortTaskId(task)} />}
      <FilterChip name="playground" label="Playground" text="left out" />
    </>
  )
}

export function NothingListed({ noun }: { noun: 'Calls' | 'Tasks' }): ReactNode {
  const [{ view }] = useFilters()
  const filtered = Object.values(useCallQuery()).some((value) => value !== undefined)
  if (filtered) {
    const clear = (
      <Button variant="default" component={Link} to={routeTo('/tasks', { view })}>
        Clear the filters
      </Button>
    )
    return (
      <Empty title={`No ${noun} match`} action={clear}>
        No retained Call passes all of these filters.
      </Empty>
    )
  }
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
