import { expect, test } from 'vitest'
import { confirmedSuccessRate } from '../../../../../src/main/engine/insight/analytics/figures.ts'
import {
  addTo,
  eachCellOfCall,
  outcomeCell,
  meaningOf,
  percentileMs,
} from '../../../../../src/main/engine/insight/tally/cells.ts'
import { OUTCOMES, REASONS } from '../../../../../src/shared/domain.ts'

test.each([
  [9, 0, null],
  [5, 4, null],
  [10, 0, 100],
  [0, 10, 0],
  [20, 10, 66.67],
  [1, 31, 3.13],
  [201, 19_799, 1.01],
  [19_999, 1, 100],
])('%i succeeded and %i failed is a confirmed success rate of %s', (succeeded, failed, rate) => {
  expect(confirmedSuccessRate(succeeded, failed)).toBe(rate)
})

test.each([3, 800, 50_000, 60_000_000])(
  'percentiles are within a fifth of the truth from %i µs up',
  (shortest) => {
    const cells = new Map()
    for (let at = 1; at <= 100; at++) {
      eachCellOfCall('succeeded', null, shortest * (1 + at / 5), (cell) => addTo(cells, cell, 1))
    }
    for (const [share, factor] of [
      [0.5, 11],
      [0.95, 20],
    ]) {
      expect(Math.abs((percentileMs(cells, share) * 1000) / (shortest * factor) - 1)).toBeLessThan(
        0.2,
      )
    }
  },
)

test('every Outcome and reason has a cell of its own', () => {
  for (const outcome of OUTCOMES) {
    for (const reason of [null, ...REASONS])
      expect(meaningOf(outcomeCell(outcome, reason))).toEqual({ outcome, reason })
  }
})

test('the cells that format 1 stored keep their meaning', () => {
  const outcomes = `succeeded failed outcome_unknown blocked denied unsupported
    cancelled_before_send other safety_blocked`
  const reasons = `unknown_tool not_assigned switched_off source_deleted tool_removed source_disabled
    calls_blocked catalog_expired awaiting_review incompatible too_many_arguments secret_in_arguments
    paused cancelled login_required not_sent interrupted refused timeout connection_lost
    invalid_response protocol_error result_too_large unsupported_content input_required task_handle
    tool_error`
  for (const [row, outcome] of outcomes.split(/\s+/).entries()) {
    for (const [column, reason] of [null, ...reasons.split(/\s+/)].entries())
      expect(meaningOf(128 + 64 * row + column)).toEqual({ outcome, reason })
  }
  expect(outcomeCell('failed', 'tool_error')).toBe(219)
})
