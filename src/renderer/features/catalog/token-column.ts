import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { formatCount } from '../../../shared/text.ts'
import type { Column } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'

/** Costs are read for whole blocks of rows, so that scrolling by a row asks for nothing. */
const BLOCK = 25

/** The column of estimated tokens, and the rows to give the table so that it follows the scroll. */
export function useTokenColumn<Row>(
  rows: Rows<Row>,
  keyOf: (row: Row) => string,
  read: (shown: Row[]) => Promise<{ tokens: number[] }>,
): { column: Column<Row>; rows: Rows<Row> } {
  const [from, setFrom] = useState(0)
  const [to, setTo] = useState(BLOCK * 2)
  const shown = Array.from({ length: to - from }, (_, at) => rows.at(from + at)).filter(
    (row) => row !== undefined,
  )
  // The answer carries its keys, so that the last one can stand in while the next is read.
  const { data } = useQuery({
    queryKey: ['token costs', shown.map(keyOf)],
    meta: { topics: ['catalog'] },
    placeholderData: keepPreviousData,
    async queryFn() {
      const { tokens } = await read(shown)
      return new Map(shown.map((row, at) => [keyOf(row), tokens[at]]))
    },
  })
  const want = (first: number, last: number): void => {
    rows.want?.(first, last)
    setFrom(first - (first % BLOCK))
    setTo(last - (last % BLOCK) + BLOCK)
  }
  const cell = (row: Row): string => {
    const count = data?.get(keyOf(row))
    return count ? formatCount(count) : ''
  }
  return {
    column: { header: 'Est. tokens', width: 70, align: 'right', hideBelow: 540, cell },
    rows: { ...rows, want },
  }
}
