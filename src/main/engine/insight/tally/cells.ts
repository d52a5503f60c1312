import { CALL_KINDS, type CallKind } from '../../../../shared/call-kinds.ts'
import { OUTCOMES, REASONS } from '../../../../shared/domain.ts'
import type { Outcome, Reason } from '../../../../shared/domain.ts'
import { CELLS_PER_OUTCOME, OUTCOME_NUMBERS, REASON_NUMBERS } from './stored-numbers.ts'

/**
 * Counts of Calls by cell. A Call adds one to the cell of its Outcome and reason and, if it was
 * sent, one to the cell of its duration. Cell numbers are stored.
 */
export type Cells = Map<number, number>

export type Groups = Map<string, Cells>

export interface OutcomeAndReason {
  outcome: Outcome
  reason: Reason | null
}

/** Four cells to a doubling, from 1 µs to over an hour: each is 19% wider than the one before. */
const CELLS_PER_DOUBLING = 4
const DURATION_CELLS = 128

export function outcomeCell(outcome: Outcome, reason: Reason | null): number {
  const reasonNumber = reason === null ? 0 : REASON_NUMBERS[reason]
  return DURATION_CELLS + OUTCOME_NUMBERS[outcome] * CELLS_PER_OUTCOME + reasonNumber
}

const MEANINGS = new Map(
  OUTCOMES.flatMap((outcome) =>
    [null, ...REASONS].map((reason) => [outcomeCell(outcome, reason), { outcome, reason }]),
  ),
)

/** Undefined for a duration's cell, and for a read's. */
export function meaningOf(cell: number): OutcomeAndReason | undefined {
  return MEANINGS.get(cell)
}

/**
 * Added to the cell of an Outcome. Reads are in the roll-ups only so that a filtered list finds
 * them: their cells lie past all that a figure is made of.
 */
const KIND_OFFSETS: Readonly<Record<CallKind, number>> = { tool: 0, prompt: 4096, resource: 8192 }

export function cellOfKind(kind: CallKind, outcome: Outcome, reason: Reason | null): number {
  return KIND_OFFSETS[kind] + outcomeCell(outcome, reason)
}

export function isReadCell(cell: number): boolean {
  return cell >= KIND_OFFSETS.prompt
}

/** The cells of the Calls and reads that pass a test. */
export function cellsWhere(
  passes: (kind: CallKind, ending: OutcomeAndReason) => boolean,
): Set<number> {
  return new Set(
    CALL_KINDS.flatMap((kind) =>
      [...MEANINGS].flatMap(([cell, ending]) =>
        passes(kind, ending) ? KIND_OFFSETS[kind] + cell : [],
      ),
    ),
  )
}

export function addTo(cells: Cells, cell: number, count: number): void {
  cells.set(cell, (cells.get(cell) ?? 0) + count)
}

/** `sentMicros` is null for a Call that was not sent, or whose end was never seen. */
export function eachCellOfCall(
  outcome: Outcome,
  reason: Reason | null,
  sentMicros: number | null,
  visit: (cell: number) => void,
): void {
  visit(outcomeCell(outcome, reason))
  if (sentMicros === null) return
  const cell = Math.floor(Math.log2(Math.max(1, sentMicros)) * CELLS_PER_DOUBLING)
  visit(Math.min(cell, DURATION_CELLS - 1))
}

export function addAll(cells: Cells, more: Cells): void {
  for (const [cell, count] of more) addTo(cells, cell, count)
}

/** The cells kept under `key`, which start empty. */
export function cellsAt<Key>(all: Map<Key, Cells>, key: Key): Cells {
  let cells = all.get(key)
  if (!cells) all.set(key, (cells = new Map()))
  return cells
}

/** As stored: "cell,count,cell,count". */
export function packed(cells: Cells): [endings: string, durations: string | null] {
  let [endings, durations] = ['', '']
  for (const [cell, count] of cells) {
    if (cell < DURATION_CELLS) durations += `,${cell},${count}`
    else endings += `,${cell},${count}`
  }
  return [endings.slice(1), durations.slice(1) || null]
}

export function addPacked(cells: Cells, text: string): void {
  const numbers: number[] = JSON.parse(`[${text}]`)
  for (let at = 0; at < numbers.length; at += 2)
    addTo(cells, numbers[at] ?? 0, numbers[at + 1] ?? 0)
}

/** Whether the cell holds Calls that Analytics counts: neither a duration nor a safety block. */
export function isCounted(cell: number): boolean {
  const outcome = meaningOf(cell)?.outcome
  return outcome !== undefined && outcome !== 'safety_blocked'
}

export function countWhere(cells: Cells, matches: (cell: number) => boolean): number {
  let total = 0
  for (const [cell, count] of cells) if (matches(cell)) total += count
  return total
}

/** The duration that `share` of the sent Calls stay within, to three digits; null without any. */
export function percentileMs(cells: Cells, share: number): number | null {
  const durations = [...cells].filter(([cell]) => cell < DURATION_CELLS)
  let rank = Math.ceil(share * durations.reduce((sum, [, count]) => sum + count, 0))
  for (const [cell, count] of durations.toSorted(([a], [b]) => a - b)) {
    if (rank <= count) {
      const micros = 2 ** ((cell + (rank - 0.5) / count) / CELLS_PER_DOUBLING)
      return Number((micros / 1000).toPrecision(3))
    }
    rank -= count
  }
  return null
}
