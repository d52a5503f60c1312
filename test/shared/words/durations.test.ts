import { expect, test } from 'vitest'
import { formatDuration, formatRelative } from '../../../src/shared/words/durations.ts'

test.each([
  [0.42, '0.4 ms'],
  [86.4, '86 ms'],
  [999.7, '1 s'],
  [1250, '1.3 s'],
  [59_990, '1 min'],
  [185_000, '3 min 5 s'],
  [3_599_900, '1 h'],
  [86_399_000, '1 d'],
  [273_600_000, '3 d 4 h'],
])('%d ms reads as %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text)
})

test.each([
  [-2000, 'just now'],
  [-40_900, '40 s ago'],
  [-119_000, '1 min ago'],
  [200_000, 'in 3 min'],
  [-200_000_000, '2 d ago'],
])('%d ms from now reads as %s', (ahead, text) => {
  expect(formatRelative(1e12 + ahead, 1e12)).toBe(text)
})
