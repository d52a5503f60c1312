import fc from 'fast-check'
import { expect, test } from 'vitest'
import { formatCount } from '../../src/shared/text.ts'

test('counts are grouped as American English groups them', () => {
  const numbers = fc.oneof(
    fc.maxSafeInteger(),
    fc.integer().map((whole) => whole / 100),
  )
  fc.assert(
    fc.property(numbers, (count) => formatCount(count) === count.toLocaleString('en-US')),
    { seed: 1 },
  )
  expect([0, 999, 1000].map(formatCount)).toEqual(['0', '999', '1,000'])
})
