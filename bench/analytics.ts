// Times Analytics, the lists of Calls and Tasks, and the tally on the large demo data:
// node bench/analytics.ts [FOLDER…]. With no folder it makes one of a million Calls.
import { partialDeepStrictEqual } from 'node:assert'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fillDemoFolder, LARGE } from '../scripts/demo/fill.ts'
import { createEngine } from '../src/main/engine/index.ts'
import type { Engine } from '../src/main/engine/index.ts'
import { tallyCost } from './analytics-tally.ts'

/** Mean CPU time after a warm-up: a busy machine disturbs it less than wall time. */
async function cpuMs(work: () => unknown, rounds: number): Promise<number> {
  await work()
  const before = process.threadCpuUsage()
  for (let round = 0; round < rounds; round++) await work()
  const { user, system } = process.threadCpuUsage(before)
  return Number(((user + system) / 1000 / rounds).toFixed(1))
}

const MONTH = { last_hours: 30 * 24, time_zone: 'Asia/Kolkata' }

function reads({ invoke }: Engine): Record<string, () => unknown> {
  return {
    'Analytics, total': () => invoke('analytics.query', MONTH),
    'Analytics, by day': () => invoke('analytics.query', { ...MONTH, over_time: true }),
    'Analytics, by Agent': () => invoke('analytics.query', { ...MONTH, by: 'agent' }),
    'Analytics, by reason': () => invoke('analytics.query', { ...MONTH, by: 'reason' }),
    'Analytics, by Source': () => invoke('analytics.query', { ...MONTH, by: 'source' }),
    'Analytics, top 100 Tools': () =>
      invoke('analytics.query', { ...MONTH, by: 'tool', limit: 100 }),
    'Analytics, one Source by Tool': () =>
      invoke('analytics.query', { ...MONTH, source: 'Finance 1', by: 'tool' }),
    'Success, 7 days': () => invoke('analytics.toolSuccess', { agent: 'Worker 1' }),
    'Calls, newest': () => invoke('calls.list', {}),
    'Calls, one Agent': () => invoke('calls.list', { agent: 'Worker 1' }),
    'Calls, rare reason': () => invoke('calls.list', { source: 'Stock 9', reason: 'timeout' }),
    'Calls, rare Tool': () => invoke('calls.list', { tool: 'mcp_get_stock_9_review' }),
    'Calls, absent reason': () => invoke('calls.list', { reason: 'task_handle' }),
    'Calls, absent Task': () => invoke('calls.list', { task: 'absent' }),
    'Tasks, newest': () => invoke('tasks.list', {}),
    'Tasks, rare reason': () => invoke('tasks.list', { source: 'Stock 9', reason: 'timeout' }),
  }
}

async function measure(home: string): Promise<Record<string, number>> {
  const engine = createEngine({ home, scheduled: false })
  const { db } = engine.core
  const scan = db.prepare(
    `SELECT outcome, count(*) FROM calls CROSS JOIN call_subjects ON call_subjects.id = subject_id
     WHERE agent_id != 'playground' AND outcome != 'safety_blocked' GROUP BY outcome`,
  )
  const scanByTool = db.prepare(scan.source.replace('GROUP BY', 'GROUP BY model_name,'))
  const scanned = Object.fromEntries(scan.raw().all() as [string, number][])
  const { total } = await engine.invoke('analytics.query', { last_hours: 100_000 })
  partialDeepStrictEqual(total, scanned)

  const times: Record<string, number> = {
    Calls: total.calls,
    'Scanning the Calls': await cpuMs(() => scan.all(), 1),
    'Scanning the Calls, by Tool': await cpuMs(() => scanByTool.all(), 1),
  }
  for (const [name, read] of Object.entries(reads(engine))) times[name] = await cpuMs(read, 15)
  await engine.close()
  return times
}

const scratch = mkdtempSync(join(tmpdir(), 'toolwatch-bench-'))
try {
  const folders = process.argv.slice(2)
  if (folders.length === 0) {
    folders.push(join(scratch, 'large'))
    await fillDemoFolder(join(scratch, 'large'), LARGE)
  }
  const columns: Record<string, number>[] = []
  for (const folder of folders) columns.push(await measure(folder))
  console.log('Milliseconds of CPU, a column for each folder:')
  console.table(
    Object.fromEntries(
      Object.keys(columns[0] ?? {}).map((name) => [name, columns.map((times) => times[name])]),
    ),
  )
  console.table(await tallyCost(scratch))
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
