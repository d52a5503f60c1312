import { SegmentedControl } from '@mantine/core'
import type { ReactNode } from 'react'
import { formatCount } from '../../../shared/text.ts'
import { Page } from '../../components/page.tsx'
import { SearchBox } from '../../components/search-box.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { SaveTask } from '../tests/save-button.tsx'
import { useQueueQuery } from './call-filters.tsx'
import { CallsView } from './calls-view.tsx'
import { oneOf } from './filters/selection.ts'
import { TasksView } from './tasks-view.tsx'
import { UnknownView } from './unknown-view.tsx'
import classes from './tasks.module.css'

const VIEWS = { calls: CallsView, tasks: TasksView, unknown: UnknownView }

function QueueLabel(): ReactNode {
  const total =
    useEngine('calls.unknown', { ...useQueueQuery(), limit: 1 }, ['calls'], { keepPrevious: true })
      .data?.total ?? 0
  return (
    <>Unknown Outcomes {total > 0 && <span className={classes.count}>{formatCount(total)}</span>}</>
  )
}

const CHOICES = [
  { value: 'calls', label: 'Calls' },
  { value: 'tasks', label: 'By Task' },
  { value: 'unknown', label: <QueueLabel /> },
]

export function TasksScreen(): ReactNode {
  const [route, setFilters] = useFilters()
  const view = oneOf(['tasks', 'unknown'], route.view) ?? 'calls'
  const View = VIEWS[view]
  const chooser = (
    <SegmentedControl
      aria-label="View"
      data={CHOICES}
      value={view}
      onChange={(chosen) =>
        setFilters({ view: chosen === 'calls' ? null : chosen, call: null, task: null })
      }
    />
  )
  return (
    <Page
      title="Tasks"
      meta={chooser}
      actions={
        <>
          {view === 'calls' && route.task && <SaveTask task={route.task} />}
          {view !== 'unknown' && <SearchBox label="Search Calls" />}
        </>
      }
    >
      <View />
    </Page>
  )
}
