import widthOf from 'fast-string-width'
import { formatCount, shortened } from '../shared/text.ts'
import { paint, render, type Styled, type Text } from './text.ts'

/** Null and undefined show as a dash. */
type Cell = Text | number | null | undefined

export interface TextColumn<Row> {
  title: string
  cell(row: Row): Cell
  /** Without it, a column of numbers is aligned right and any other left. */
  align?: 'left' | 'right'
}

const GAP = '  '
const NARROWEST_LAST_COLUMN = 12

function renderCell(cell: Cell): string {
  return typeof cell === 'number' ? formatCount(cell) : render(cell ?? '-')
}

function onOneRow(text: string): string {
  return /[\n\t]/.test(text) ? text.split(/\s+/).join(' ').trim() : text
}

function layOutColumn<Row>(column: TextColumn<Row>, rows: readonly Row[], room: number): string[] {
  const values = rows.map((row) => column.cell(row))
  const numeric = values.some((value) => typeof value === 'number')
  const cells = [paint('faint', column.title.toUpperCase()), ...values].map((value) => {
    const text = onOneRow(renderCell(value))
    return typeof value === 'string' ? shortened(text, room) : text
  })
  const widths = cells.map((cell) => widthOf(cell))
  const width = widths.reduce((widest, next) => Math.max(widest, next))
  const right = column.align ? column.align === 'right' : numeric
  return cells.map((text, at) => {
    const padding = ' '.repeat(width - (widths[at] ?? 0))
    return right ? padding + text : text + padding
  })
}

/** On a terminal the last column is cut to fit, so put prose there. A pipe gets it whole. */
export function table<Row>(rows: readonly Row[], columns: TextColumn<Row>[]): Styled {
  let laidOut: string[] = []
  for (const column of columns) {
    const used = widthOf(laidOut[0] ?? '')
    const fitted = process.stdout.columns > 0 && column === columns.at(-1)
    const room = fitted ? Math.max(process.stdout.columns - used, NARROWEST_LAST_COLUMN) : Infinity
    const before = laidOut
    laidOut = layOutColumn(column, rows, room).map((cell, at) => (before[at] ?? '') + cell + GAP)
  }
  return { styled: laidOut.map((row) => row.trimEnd()).join('\n') }
}

/** A label and its value on each line. Entries whose value is undefined are left out. */
export function fields(entries: Record<string, Cell>): Styled {
  const shown = Object.entries(entries).filter(([, value]) => value !== undefined)
  const width = Math.max(...shown.map(([label]) => label.length)) + GAP.length
  const rows = shown.map(
    ([label, value]) =>
      render(paint('faint', label.padEnd(width))) +
      renderCell(value).replaceAll('\n', `\n${' '.repeat(width)}`),
  )
  return { styled: rows.join('\n') }
}
