import { defineConfig } from 'vitest/config'
import { PATIENCE } from './test/support/patience.ts'

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: process.env.TOOLWATCH_TEST_JITTER ? ['test/support/jitter.ts'] : [],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: PATIENCE },
    // The default leaves a core idle, which on two is half the machine.
    maxWorkers: '100%',
  },
})
