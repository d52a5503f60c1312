import type { UseQueryResult } from '@tanstack/react-query'
import { useState } from 'react'
import type { Input, Output } from '../../../shared/contract/index.ts'
import type { Rows } from '../../components/row-cursor.ts'
import { useAction, useEngine } from '../../services/engine.ts'

const LIVE_ROWS = 60
const OLDER_ROWS = 200

const OF_CALLS = ['calls', 'sources', 'agents'] as const
const TOPICS = { 'calls.list': OF_CALLS, 'tasks.list': OF_CALLS, 'traffic.list': ['wire'] } as const

type ListName = keyof typeof TOPICS

interface Held<Row> {
  /** The list that these rows belong to. */
  key: string
  rows: readonly Row[]
  cursor: string | null
  by: 'scrolling' | 'button'
}

export interface LiveRows<Row> {
  rows: Rows<Row>
  /** Changes when the table has to start again from its top. */
  key: string
  /** There are older rows than these. */
  hasMore: boolean
  paused: boolean
  togglePaused: () => void
  readOlder: () => void
}

/**
 * The newest rows, kept current with one small read however many Calls arrive. Scrolling down
 * holds the list still, so that rows do not move under the reader, and appends older ones.
 */
export function useLiveRows<Name extends ListName, Row>(
  name: Name,
  input: Input<Name>,
  rowsOf: (page: Output<Name>) => readonly Row[],
): LiveRows<Row> & { query: UseQueryResult<Output<Name>> } {
  const [restarts, setRestarts] = useState(0)
  const key = JSON.stringify([input, restarts])
  const [lastHeld, setHeld] = useState<Held<Row>>()
  if (lastHeld && lastHeld.key !== key) setHeld(undefined)
  const held = lastHeld?.key === key ? lastHeld : undefined

  const query = useEngine(name, { ...input, limit: LIVE_ROWS }, TOPICS[name], {
    enabled: !held,
    keepPrevious: true,
  })
  const older = useAction(name, {
    onSuccess: (page, { cursor }) =>
      setHeld((now) =>
        now?.key === key && now.cursor === cursor
          ? { ...now, rows: [...now.rows, ...rowsOf(page)], cursor: page.next_cursor }
          : now,
      ),
  })
  const rows = held?.rows ?? (query.data ? rowsOf(query.data) : [])
  const cursor = held ? held.cursor : (query.data?.next_cursor ?? null)

  function hold(by: Held<Row>['by']): void {
    if (!held && query.data && !query.isPlaceholderData) setHeld({ key, rows, cursor, by })
  }

  return {
    query,
    key,
    hasMore: cursor !== null,
    paused: held !== undefined,
    rows: {
      length: rows.length,
      at: (index) => rows[index],
      want(first, last) {
        if (first > 0) hold('scrolling')
        else if (held?.by === 'scrolling' && last < LIVE_ROWS - 1) setHeld(undefined)
      },
    },
    togglePaused: () => (held ? setRestarts(restarts + 1) : hold('button')),
    readOlder() {
      if (cursor === null || older.isPending) return
      hold('scrolling')
      older.mutate({ ...input, cursor, limit: OLDER_ROWS })
    },
  }
}
