import { expect, onTestFinished, test, vi } from 'vitest'
import { formatPeriod } from '../../../src/renderer/components/format.ts'

test('a period names its year unless it lies in this one', () => {
  vi.setSystemTime('2031-03-15T12:00:00Z')
  onTestFinished(() => void vi.useRealTimers())
  const within = (month) => formatPeriod(`${month}-10T12:00:00Z`, `${month}-12T12:00:00Z`)
  expect(within('2029-03')).toContain('2029')
  expect(within('2030-12')).toContain('2030')
  expect(within('2031-02')).not.toContain('2031')
})
