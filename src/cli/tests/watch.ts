import { dirname, join, resolve, sep } from 'node:path'
import { OwnWrites } from '../../main/engine/base/own-writes.ts'
import { watchFolder } from '../../main/engine/base/watch-folder.ts'
import type { TestRun } from '../../main/engine/setup/test-files/run/runner.ts'
import { errorBody, ToolwatchError } from '../../shared/errors.ts'
import { counted } from '../../shared/text.ts'
import { MINUTE } from '../../shared/time.ts'
import { fail, note } from '../output.ts'

interface Watching {
  files: string[]
  /** The JUnit report, whose writing is no change. */
  report: string | undefined
  /** Reads the files again. */
  planned: () => TestRun[]
  run: (runs: TestRun[]) => Promise<unknown>
  cancelled: AbortSignal
}

/** Runs the tests, and again after each change in their folders or their commands', until stopped. */
export async function watchTests(watching: Watching): Promise<void> {
  const { files, report, planned, run, cancelled } = watching
  const testFiles = files.map((file) => resolve(file))
  const ownWrites = new OwnWrites()
  const watched = new Map<string, () => void>()
  const changed = new Set<string>()
  let next = Promise.withResolvers<void>()
  let isRunning = false

  function counts(path: string): boolean {
    if (report !== undefined && `${resolve(report)}${sep}`.startsWith(path + sep)) return false
    return testFiles.includes(path) || ownWrites.isEdit(path, isRunning)
  }

  function onChange(paths: string[]): void {
    for (const path of paths) changed.add(path)
    next.resolve()
  }

  async function watch(folders: string[]): Promise<void> {
    for (const folder of folders.toSorted()) {
      if (watched.has(folder)) continue
      watched.set(folder, await watchFolder(folder, onChange, (it) => counts(join(folder, it))))
    }
  }

  async function runOnce(): Promise<void> {
    try {
      const runs = planned()
      await watch(runs.flatMap(({ server: { target } }) => ('cwd' in target && target.cwd) || []))
      isRunning = true
      await ownWrites.during(() => run(runs))
    } catch (error) {
      if (!(error instanceof ToolwatchError)) throw error
      fail(errorBody(error))
    } finally {
      isRunning = false
    }
  }

  // The watchers keep no process running.
  const alive = setInterval(() => {}, MINUTE)
  cancelled.addEventListener('abort', () => next.resolve())
  try {
    await watch(testFiles.map(dirname))
    while (!cancelled.aborted) {
      await runOnce()
      if (changed.size === 0 && !cancelled.aborted) note('\nWatching for changes. Ctrl-C stops.')
      await next.promise
      const [first, ...others] = changed
      const more = others.length > 0 ? ` and ${counted(others.length, 'other file')}` : ''
      if (first) note(`\n${first}${more} changed.\n`)
      changed.clear()
      next = Promise.withResolvers()
    }
  } finally {
    clearInterval(alive)
    for (const stop of watched.values()) stop()
  }
}
