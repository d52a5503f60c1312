import { IconCircleCheck } from '@tabler/icons-react'
import { useState } from 'react'
import type { ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { WithCallPane } from './call-pane.tsx'
import { CallTable, QUEUE_COLUMNS } from './call-table.tsx'
import classes from './tasks.module.css'

const PAGE_ROWS = 100
const MOST_ROWS = 2000

export function UnknownView(): ReactNode {
  const [, setFilters] = useFilters()
  const [limit, setLimit] = useState(PAGE_ROWS)
  const query = useEngine('calls.unknown', { limit }, ['calls'], { keepPrevious: true })

  function moveOn(resolved: RecordedCall): void {
    const calls = query.data?.calls ?? []
    const at = calls.findIndex(({ id }) => id === resolved.id)
    const next = calls[at + 1] ?? calls[at - 1]
    if (next) setFilters({ call: next.id }, { replace: true })
  }

  return (
    <>
      <Toolbar>
        <span className={classes.quiet}>
          Each of these Calls may have run. Look in the system behind the Tool, then mark what you
          found.
        </span>
      </Toolbar>
      <WithCallPane onResolved={moveOn}>
        <QueryView query={query}>
          {({ calls, next_cursor }) =>
            calls.length === 0 ? (
              <Empty icon={IconCircleCheck} title="Nothing to review">
                When an Agent’s Call is sent but no usable answer comes back, it waits here until
                you mark whether it ran.
              </Empty>
            ) : (
              <CallTable
                label="Unknown Outcomes"
                rows={calls}
                columns={QUEUE_COLUMNS}
                onEndReached={() =>
                  next_cursor && setLimit(Math.min(calls.length + PAGE_ROWS, MOST_ROWS))
                }
              />
            )
          }
        </QueryView>
      </WithCallPane>
    </>
  )
}
