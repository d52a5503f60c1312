import { randomUUID } from 'node:crypto'
import { createEngine } from '../../src/main/engine/index.ts'
import { firstIdAt } from '../../src/main/engine/live/calls/call-id.ts'
import { figure, printTable, withSpread } from '../support/figures.ts'
import { scratchFolder } from '../support/processes.ts'
import { timed, watchStalls } from '../support/timing.ts'

/** What gathers between two tallies at 8,000 Calls a second. */
const CALLS_PER_TALLY = 6000
const ROUNDS = 30

const LOADS = [
  { load: 'one Tool, one Task', tools: 1, callsPerTask: Infinity },
  { load: '100 Sources, Tasks of 10 Calls', tools: 100, callsPerTask: 10 },
  { load: 'a new trace id for each Call', tools: 1, callsPerTask: 1 },
]

export async function printTallyCost(stack: AsyncDisposableStack): Promise<void> {
  const rows: string[][] = []
  for (const { load, tools, callsPerTask } of LOADS) {
    const engine = createEngine({ home: scratchFolder(stack), scheduled: false })
    const { db } = engine.services()
    const subject = db.prepare(
      `INSERT INTO call_subjects VALUES (?, 'agent', ?, 'echo', 'mcp_echo')`,
    )
    for (let id = 0; id < tools; id++) subject.run(id, `source ${id}`)
    const call =
      db.prepare(`INSERT INTO calls (id, subject_id, task_id, definition_id, outcome, sent, duration_us)
       VALUES (?, ?, ?, 1, 'succeeded', 1, ?)`)
    const payload = db.prepare(`INSERT INTO payloads VALUES (?, 0, '{}', '${'x'.repeat(200)}')`)
    const untallied = db.prepare('INSERT INTO untallied VALUES (?)')
    const first = firstIdAt(Date.now())
    let [made, task, longest] = [0, '', 0]
    const micros: number[] = []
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
      using longestStall = watchStalls()
      micros.push(((await timed(() => engine.services().tally.catchUp())) * 1000) / CALLS_PER_TALLY)
      longest = Math.max(longest, longestStall().ms)
    }
    await engine.close()
    rows.push([load, withSpread(micros), figure(longest)])
  }
  printTable('Counting finished Calls', ['Load', 'Each Call, µs', 'Longest stall, ms'], rows)
}
