import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout } from 'node:timers/promises'
import { tally } from '../src/main/engine/analytics/tally.ts'
import { firstIdAt } from '../src/main/engine/calls/call-id.ts'
import { createEngine } from '../src/main/engine/index.ts'

/** What gathers between two tallies at 8,000 Calls a second. */
const CALLS_PER_TALLY = 6000
const ROUNDS = 30

const LOADS = [
  { load: 'one Tool, one Task', tools: 1, callsPerTask: Infinity },
  { load: '100 Sources, Tasks of 10 Calls', tools: 100, callsPerTask: 10 },
  { load: 'a new trace id for each Call', tools: 1, callsPerTask: 1 },
]

export async function tallyCost(scratch: string): Promise<object[]> {
  const rows: object[] = []
  for (const { load, tools, callsPerTask } of LOADS) {
    const engine = createEngine({ home: join(scratch, `tally-${rows.length}`), scheduled: false })
    const { db } = engine.core
    const subject = db.prepare(
      `INSERT INTO call_subjects VALUES (?, 'agent', ?, 'echo', 'mcp_echo')`,
    )
    for (let id = 0; id < tools; id++) subject.run(id, `source ${id}`)
    const call = db.prepare(`INSERT INTO calls VALUES (?, ?, ?, 1, 'succeeded', NULL, 1, ?, NULL)`)
    const payload = db.prepare(`INSERT INTO payloads VALUES (?, 0, '{}', '${'x'.repeat(200)}')`)
    const untallied = db.prepare('INSERT INTO untallied VALUES (?)')
    const first = firstIdAt(Date.now())
    let [made, task, micros, longest] = [0, '', 0, 0]
    const record = db.transaction(() => {
      for (const end = made + CALLS_PER_TALLY; made < end; made++) {
        if (made % callsPerTask === 0) task = randomUUID()
        call.run(first + made, made % tools, task, 200 + ((made * 7919) % 5000))
        payload.run(first + made)
        untallied.run(first + made)
      }
    })
    for (let round = 0; round < ROUNDS; round++) {
      record()
      const delay = monitorEventLoopDelay({ resolution: 1 })
      delay.enable()
      await setTimeout(3)
      const before = process.threadCpuUsage()
      await tally(engine.core)
      const { user, system } = process.threadCpuUsage(before)
      await setTimeout(3)
      delay.disable()
      micros += user + system
      longest = Math.max(longest, delay.max / 1e6)
    }
    await engine.close()
    rows.push({
      load,
      'µs per Call': Number((micros / made).toFixed(1)),
      'longest stall, ms': Math.round(longest),
    })
  }
  return rows
}
