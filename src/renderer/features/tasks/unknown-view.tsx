import { Checkbox } from '@mantine/core'
import { IconCircleCheck } from '@tabler/icons-react'
import { useState } from 'react'
import type { KeyboardEvent, ReactNode } from 'react'
import type { RecordedCall } from '../../../shared/contract/tasks.ts'
import { formatCount } from '../../../shared/text.ts'
import type { Column } from '../../components/data-table.tsx'
import { Notice } from '../../components/notice.tsx'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useAction, useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { RepeatOffer } from '../rules/repeat-offer.tsx'
import { isFiltered, NothingMatches, QueueFilters, useQueueQuery } from './call-filters.tsx'
import { WithCallPane } from './call-pane.tsx'
import { CallTable, QUEUE_COLUMNS } from './call-table.tsx'
import { MarkingBar } from './marking-bar.tsx'
import { type Ticks, useTicks } from './ticks.ts'
import classes from './tasks.module.css'

const FIRST_ROWS = 100
/** As many as can be marked at once. */
const MOST_ROWS = 10_000

function tickColumn(ticks: Ticks): Column<RecordedCall> {
  return {
    header: 'Select',
    width: 38,
    cell: ({ id }) => (
      <Checkbox
        size="xs"
        tabIndex={-1}
        aria-label={`Select Call ${id}`}
        checked={ticks.has(id)}
        onChange={({ nativeEvent, currentTarget }) => {
          ticks.toggle(id, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
          // The table is the one tab stop, and the keys work there.
          currentTarget.closest<HTMLElement>('[role=grid]')?.focus()
        }}
      />
    ),
  }
}

/** While the pointer is over the table, new Calls wait, so that no other row comes under it. */
function withoutArrivals(waiting: RecordedCall[], held: readonly RecordedCall[]): RecordedCall[] {
  const shown = new Set(held.map(({ id }) => id))
  const oldest = Number(held.at(-1)?.id)
  const steady = waiting.filter(({ id }) => shown.has(id) || Number(id) < oldest)
  return steady.length > 0 ? steady : waiting
}

const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 }

export function UnknownView(): ReactNode {
  const [{ call: current }, setFilters] = useFilters()
  const filters = useQueueQuery()
  const [limit, setLimit] = useState(FIRST_ROWS)
  const query = useEngine('calls.unknown', { ...filters, limit }, ['calls'], { keepPrevious: true })
  const { calls: waiting = [], total = 0 } = query.data ?? {}
  const [held, hold] = useState<{ scope: string; calls: readonly RecordedCall[] }>()
  // A table that is replaced under the pointer never hears it leave.
  const scope = JSON.stringify([filters, waiting.length > 0])
  if (held && held.scope !== scope) hold(undefined)
  const calls = held ? withoutArrivals(waiting, held.calls) : waiting
  const ticks = useTicks(calls)
  const readAll = useAction('calls.unknown', {
    onSuccess(all) {
      setLimit(Math.min(all.total + FIRST_ROWS, MOST_ROWS))
      ticks.set(all.calls.map(({ id }) => id))
    },
  })

  function tickAll(): void {
    ticks.set(calls.map(({ id }) => id))
    if (total > calls.length) readAll.mutate({ ...filters, limit: MOST_ROWS })
  }

  function onKeyDown(event: KeyboardEvent): void {
    // The table's cursor stays when the pane is closed. Its header is row 1.
    const at = Number(event.currentTarget.querySelector('[data-cursor=true]')?.ariaRowIndex) - 2
    const [here, step] = [calls[at], event.shiftKey ? STEPS[event.key] : undefined]
    if (event.key === 'a' && (event.ctrlKey || event.metaKey)) tickAll()
    else if (here && event.key === ' ') ticks.toggle(here.id, event.shiftKey)
    else if (here && step) ticks.set([...ticks.ids, here.id, calls[at + step]?.id ?? here.id])
    else return
    event.preventDefault()
  }

  /** Shows the nearest Call that still waits, in place of one that was just marked. */
  function moveOn(marked: readonly string[]): void {
    const gone = new Set(marked)
    if (current === undefined || !gone.has(current)) return
    const waits = ({ id }: RecordedCall): boolean => !gone.has(id)
    const at = calls.findIndex(({ id }) => id === current)
    const next = calls.slice(at + 1).find(waits) ?? calls.findLast(waits)
    if (next) setFilters({ call: next.id }, { replace: true })
  }

  function list(): ReactNode {
    if (calls.length > 0) {
      return (
        <div
          role="presentation"
          className={classes.keys}
          onKeyDown={onKeyDown}
          onPointerOver={() => held ?? hold({ scope, calls })}
          onPointerLeave={() => hold(undefined)}
        >
          <CallTable
            label="Unknown Outcomes"
            rows={calls}
            columns={[tickColumn(ticks), ...QUEUE_COLUMNS]}
            onEndReached={() =>
              total > calls.length && setLimit(Math.min(2 * calls.length, MOST_ROWS))
            }
          />
        </div>
      )
    }
    if (isFiltered(filters)) return <NothingMatches noun="Calls" />
    return (
      <Empty icon={IconCircleCheck} title="Nothing to review">
        When an Agent’s Call is sent but no usable answer comes back, it waits here until you mark
        whether it ran.
      </Empty>
    )
  }

  return (
    <>
      <Toolbar>
        <QueueFilters />
      </Toolbar>
      <MarkingBar ticks={ticks} total={total} onTickAll={tickAll} onMarked={moveOn} />
      {calls.length === MOST_ROWS && total > MOST_ROWS && (
        <div className={classes.notice}>
          <Notice
            tone="blue"
            title={`These are the newest ${formatCount(MOST_ROWS)}. Older ones follow as you mark them.`}
          />
        </div>
      )}
      <WithCallPane onResolved={({ id }) => moveOn([id])}>
        <QueryView query={query}>{list}</QueryView>
        {/* An open Call has the same offer in its pane. */}
        {current === undefined && (
          <div className={classes.offer}>
            <RepeatOffer agentId={filters.agent} />
          </div>
        )}
      </WithCallPane>
    </>
  )
}
