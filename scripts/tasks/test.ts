import { ensureSystemPackages, SANDBOX_PACKAGES } from '../setup/system-packages.ts'
import build from './build.ts'
import desktop from './desktop.ts'

/** Arguments go to Playwright when one of them names an end-to-end spec, and otherwise to vitest. */
export default async function test(args: string[]): Promise<void> {
  await build([])
  await ensureSystemPackages(SANDBOX_PACKAGES)
  const everything = args.length === 0
  const endToEnd = args.some((arg) => /\be2e\b|\.spec\b/.test(arg))
  if (!endToEnd) await desktop(['vitest', 'run', ...args])
  // Stopping here leaves the failure at the end of the output.
  if (process.exitCode) return
  if (everything || endToEnd) {
    await ensureSystemPackages(['chromium'])
    // Only one window of a display can have the keyboard, so each half gets a display of its own.
    const runs =
      everything && process.platform === 'linux'
        ? [1, 2].map((half) => [`--shard=${half}/2`, `--output=test-results/${half}`])
        : [args]
    await Promise.all(runs.map((it) => desktop(['playwright', 'test', ...it])))
  }
}
