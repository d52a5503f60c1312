import { useEffect, useEffectEvent, useRef, useState } from 'react'
import type { KeyboardEvent } from 'react'

/** An array, or the result of `usePagedRows`. */
export interface Rows<Row> {
  length: number
  /** Undefined while that row is being read. */
  at: (index: number) => Row | undefined
  /** Told which rows are in view. */
  want?: (first: number, last: number) => void
  /** Looks through the rows that have not been read too. -1 when none matches. */
  search?: (matches: (row: Row) => boolean) => Promise<number>
}

export interface RowHandlers<Row> {
  rowKey: (row: Row) => string
  /** The row whose detail is shown beside the table. */
  selectedKey?: string
  /** A click or an arrow key came to this row. */
  onSelect?: (row: Row) => void
  /** Enter, or a click when there is no `onSelect`. */
  onOpen?: (row: Row) => void
}

interface View {
  first: number
  last: number
  reveal: (index: number) => void
}

interface RowCursor {
  /** -1 until the user or the selection has put it somewhere. */
  index: number
  click: (index: number) => void
  onKeyDown: (event: KeyboardEvent) => void
}

/** How far down a selection made elsewhere, as by a link, is looked for. */
const SEARCHED_ROWS = 5000

/** The keyboard's place in a table. It follows the selected row when rows arrive above it. */
export function useRowCursor<Row>(
  rows: Rows<Row>,
  { rowKey, selectedKey, onSelect, onOpen }: RowHandlers<Row>,
  view: View,
): RowCursor {
  const [moved, setMoved] = useState(-1)
  // Set when a key lands on a row that is still being read; it is selected on arrival.
  const [awaited, setAwaited] = useState(false)
  const revealedKey = useRef<string>(undefined)
  const soughtKey = useRef<string>(undefined)

  function isSelected(index: number): boolean {
    const row = index < 0 ? undefined : rows.at(index)
    return row !== undefined && rowKey(row) === selectedKey
  }

  function findSelected(): number | undefined {
    if (selectedKey === undefined) return undefined
    if (isSelected(moved)) return moved
    for (let at = view.first; at <= view.last; at++) if (isSelected(at)) return at
    for (let at = 0; at < Math.min(rows.length, SEARCHED_ROWS); at++) if (isSelected(at)) return at
    return undefined
  }

  const selected = awaited ? undefined : findSelected()
  const index = selected ?? Math.min(moved, rows.length - 1)
  const current = index < 0 ? undefined : rows.at(index)

  async function seek(key: string): Promise<void> {
    if (!rows.search || soughtKey.current === key) return
    soughtKey.current = key
    // The table's own read reports a failure.
    const found = await rows.search((row) => rowKey(row) === key).catch(() => -1)
    if (found >= 0 && soughtKey.current === key) view.reveal(found)
  }

  const settle = useEffectEvent(() => {
    if (awaited && current !== undefined) {
      setAwaited(false)
      onSelect?.(current)
      return
    }
    if (
      awaited ||
      selectedKey === undefined ||
      revealedKey.current === selectedKey ||
      view.last < 0
    )
      return
    if (selected === undefined) {
      void seek(selectedKey)
      return
    }
    revealedKey.current = soughtKey.current = selectedKey
    view.reveal(selected)
  })
  // oxlint-disable-next-line react/set-state-in-effect -- it waits for a row from the engine
  useEffect(() => settle())

  function moveTo(target: number): Row | undefined {
    const row = rows.at(target)
    setMoved(target)
    setAwaited(row === undefined)
    if (row !== undefined) onSelect?.(row)
    return row
  }

  return {
    index,
    click(target) {
      const row = moveTo(target)
      if (row !== undefined && !onSelect) onOpen?.(row)
    },
    onKeyDown(event) {
      if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return
      if (event.key === 'Enter' && current !== undefined) onOpen?.(current)
      const page = Math.max(1, Math.floor((view.last - view.first) / 2))
      const targets: Partial<Record<string, number>> = {
        ArrowDown: index + 1,
        ArrowUp: index - 1,
        PageDown: index + page,
        PageUp: index - page,
        Home: 0,
        End: rows.length - 1,
      }
      const target = targets[event.key]
      if (target === undefined || rows.length === 0) return
      event.preventDefault()
      const bounded = Math.max(0, Math.min(target, rows.length - 1))
      moveTo(bounded)
      view.reveal(bounded)
    },
  }
}
