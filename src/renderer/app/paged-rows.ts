import { useQueries } from '@tanstack/react-query'
import type { UseQueryResult } from '@tanstack/react-query'
import { useCallback, useState } from 'react'
import type { Topic } from '../../shared/contract/events.ts'
import type { Input, OperationName, Output } from '../../shared/contract/index.ts'
import type { Rows } from '../components/row-cursor.ts'
import { engineQuery, useEngine } from '../services/engine.ts'
import { useServices } from '../services/services.ts'

const PAGE_ROWS = 100
const SEARCH_ROWS = 1000
const READ_AHEAD_ROWS = 40

interface PagedRows<Name extends OperationName, Row> {
  /** The first page, or a later one that failed: give it to `QueryView`. */
  query: UseQueryResult<Output<Name>>
  rows: Rows<Row>
}

/**
 * Rows for a `DataTable` from an operation that takes `offset` and `limit`. Only the first page
 * and those in view are read and kept fresh.
 */
export function usePagedRows<Name extends OperationName, Row>(
  name: Name,
  input: Input<Name>,
  topics: readonly Topic[],
  pageOf: (answer: Output<Name>) => { rows: readonly Row[]; total: number },
): PagedRows<Name, Row> {
  const { invoke } = useServices()
  const [firstInView, setFirstInView] = useState(0)
  const [lastInView, setLastInView] = useState(0)
  const inputFor = (page: number): Input<Name> => ({
    ...input,
    offset: page * PAGE_ROWS,
    limit: PAGE_ROWS,
  })

  const first = useEngine(name, inputFor(0), topics, { keepPrevious: true })
  const length = first.data ? pageOf(first.data).total : 0
  const pages = Array.from(
    { length: lastInView - firstInView + 1 },
    (_, at) => firstInView + at,
  ).filter((page) => page > 0 && page * PAGE_ROWS < length)
  const later = useQueries({
    queries: pages.map((page) => engineQuery(invoke, name, inputFor(page), topics)),
  })

  const want = useCallback((from: number, to: number) => {
    setFirstInView(Math.floor(Math.max(0, from - READ_AHEAD_ROWS) / PAGE_ROWS))
    setLastInView(Math.floor((to + READ_AHEAD_ROWS) / PAGE_ROWS))
  }, [])

  function at(index: number): Row | undefined {
    const page = Math.floor(index / PAGE_ROWS)
    const answer = page === 0 ? first.data : later[pages.indexOf(page)]?.data
    return answer && pageOf(answer).rows[index % PAGE_ROWS]
  }

  async function search(matches: (row: Row) => boolean): Promise<number> {
    for (let offset = 0; offset < length; offset += SEARCH_ROWS) {
      const { rows } = pageOf(await invoke(name, { ...input, offset, limit: SEARCH_ROWS }))
      const found = rows.findIndex(matches)
      if (found >= 0) return offset + found
    }
    return -1
  }

  return {
    query: later.find((page) => page.isError) ?? first,
    rows: { length, at, want, search: first.isPlaceholderData ? undefined : search },
  }
}
