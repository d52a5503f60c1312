import { readdirSync, readFileSync, statSync } from 'node:fs'
import { storeFile } from '../../src/main/engine/base/store/open.ts'
import { MIB } from '../../src/shared/limits.ts'
import { median, type Target } from '../support/figures.ts'
import type { ProbedToolwatch } from '../support/probed.ts'
import { residentMib } from '../support/processes.ts'

export const SAMPLES = 10
const MAY_GROW = 1.25

/** Taken with no Call running. */
export async function sample({
  pid,
  home,
  heap,
}: ProbedToolwatch): Promise<Record<string, number>> {
  const resident = residentMib(pid)
  const { mib, timers } = await heap()
  return {
    'Resident MiB': resident,
    'Heap MiB': mib,
    // SQLite reuses the file and does not shrink it, so this is the most that it has held.
    'WAL MiB': statSync(`${storeFile(home)}-wal`).size / MIB,
    'Sockets and files': readdirSync(`/proc/${pid}/fd`).length,
    Timers: timers,
    Children: readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').length - 1,
  }
}

/** Fails the run if anything that was sampled has grown. */
export function growthTargets(work: string, samples: Record<string, number>[]): Target[] {
  const names = Object.keys(samples[0] ?? {})
  // The first samples are of a process that is still warming up.
  const typical = (name: string, from: number): number =>
    median(samples.slice(from, from + 3).map((one) => one[name] ?? NaN))
  const targets = names.map((name) => ({
    work: `${work}: ${name} at the end`,
    of: 'the same after a third',
    ratio: typical(name, SAMPLES - 3) === 0 ? 0 : typical(name, SAMPLES - 3) / typical(name, 2),
    atMost: MAY_GROW,
  }))
  if (!targets.every(({ ratio }) => ratio <= MAY_GROW)) process.exitCode = 1
  return targets
}
