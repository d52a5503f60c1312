import { useElementSize, useMergedRef } from '@mantine/hooks'
import { useVirtualizer } from '@tanstack/react-virtual'
import { memo, useEffect, useEffectEvent, useId, useRef } from 'react'
import type { MouseEvent, ReactNode } from 'react'
import { useRowCursor } from './row-cursor.ts'
import type { RowHandlers, Rows } from './row-cursor.ts'
import classes from './data-table.module.css'

export interface Column<Row> {
  header: string
  /** Pixels, or a share of what is left, such as `'2fr'`. One share unless given. */
  width?: number | `${number}fr`
  align?: 'right'
  /** Left out when the table is narrower than this many pixels. */
  hideBelow?: number
  /** `narrow`: some columns are left out. */
  cell: (row: Row, narrow: boolean) => ReactNode
}

interface DataTableProps<Row> extends RowHandlers<Row> {
  label: string
  columns: readonly Column<Row>[]
  rows: Rows<Row>
  rowHeight?: number
  /** Makes it a plain list. */
  hideHeader?: boolean
  /** The last rows came into view: time to append more. */
  onEndReached?: () => void
}

const HEADER_HEIGHT = 32
const USUAL_SHARE_OF_WINDOW = 0.8
const CONTROLS = 'a, button, input, label'

function trackOf({ width = '1fr' }: Pick<Column<unknown>, 'width'>): string {
  return typeof width === 'number' ? `${width}px` : `minmax(0, ${width})`
}

interface CellProps<Row> {
  column: Column<Row>
  row: Row | undefined
  narrow: boolean
}

function PlainCell<Row>({ column, row, narrow }: CellProps<Row>): ReactNode {
  return (
    <div role="gridcell" data-align={column.align}>
      {row === undefined ? <span className={classes.pending} /> : column.cell(row, narrow)}
    </div>
  )
}

/** Scrolling then renders only the rows that come into view. */
const Cell = memo(PlainCell) as typeof PlainCell

/** A virtualised table that fills a flex column. It is one tab stop; arrow keys move in it. */
export function DataTable<Row>(props: DataTableProps<Row>): ReactNode {
  const { label, rows, rowKey, rowHeight = 36, hideHeader = false, onEndReached } = props
  const id = useId()
  const scroller = useRef<HTMLDivElement>(null)
  const size = useElementSize()
  const headerHeight = hideHeader ? 0 : HEADER_HEIGHT
  // oxlint-disable-next-line react/incompatible-library -- the virtualizer is passed to nothing memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
    // Without a guess, the rows would all be rendered at once when the table is measured.
    initialRect: { width: innerWidth, height: innerHeight * USUAL_SHARE_OF_WINDOW },
    scrollMargin: headerHeight,
    scrollPaddingStart: headerHeight,
    useFlushSync: false,
  })
  const items = virtualizer.getVirtualItems()
  const first = items[0]?.index ?? 0
  const last = items.at(-1)?.index ?? -1
  const cursor = useRowCursor(rows, props, {
    first,
    last,
    reveal: (index) => virtualizer.scrollToIndex(index),
  })

  const reportView = useEffectEvent((from: number, to: number, length: number) => {
    if (to < from) return
    rows.want?.(from, to)
    if (to === length - 1) onEndReached?.()
  })
  useEffect(() => reportView(first, last, rows.length), [first, last, rows.length])

  const width = size.width || (scroller.current?.clientWidth ?? Infinity)
  const columns = props.columns.filter(({ hideBelow = 0 }) => width >= hideBelow)
  const gridTemplateColumns = columns.map(trackOf).join(' ')

  function click(event: MouseEvent, index: number): void {
    if (!(event.target instanceof Element && event.target.closest(CONTROLS))) cursor.click(index)
  }

  return (
    <div
      ref={useMergedRef(scroller, size.ref)}
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={rows.length + 1}
      aria-activedescendant={
        cursor.index >= first && cursor.index <= last ? `${id}-${cursor.index}` : undefined
      }
      className={classes.table}
      data-clickable={Boolean(props.onSelect ?? props.onOpen)}
      onKeyDown={cursor.onKeyDown}
    >
      <div
        role="row"
        aria-rowindex={1}
        className={classes.header}
        data-hidden={hideHeader}
        style={{ gridTemplateColumns }}
      >
        {columns.map(({ header, align }) => (
          <div key={header} role="columnheader" data-align={align}>
            {header}
          </div>
        ))}
      </div>
      <div role="rowgroup" className={classes.rows} style={{ height: rows.length * rowHeight }}>
        {items.map(({ index }) => {
          const row = rows.at(index)
          const key = row === undefined ? undefined : rowKey(row)
          return (
            <div
              key={key ?? `#${index}`}
              id={`${id}-${index}`}
              role="row"
              aria-rowindex={index + 2}
              aria-selected={props.onSelect && key !== undefined && key === props.selectedKey}
              className={classes.row}
              data-cursor={index === cursor.index}
              style={{ gridTemplateColumns, height: rowHeight, top: index * rowHeight }}
              onClick={(event) => click(event, index)}
            >
              {columns.map((column) => (
                <Cell
                  key={column.header}
                  column={column}
                  row={row}
                  narrow={columns.length < props.columns.length}
                />
              ))}
            </div>
          )
        })}
      </div>
    </div>
  )
}
