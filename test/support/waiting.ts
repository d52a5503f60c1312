import { vi } from 'vitest'
import { PATIENCE } from './patience.ts'

/** Tries `check` until it no longer throws, and gives what it returns. */
export const waitFor = (check, interval = PATIENCE.interval) =>
  // oxlint-disable-next-line vitest/no-restricted-vi-methods -- The one place that may.
  vi.waitFor(check, { ...PATIENCE, interval })
