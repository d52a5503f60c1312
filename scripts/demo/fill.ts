import { existsSync, readdirSync } from 'node:fs'
import { resolve } from 'node:path'
import { systemClock } from '../../src/main/engine/base/clock.ts'
import { createEngine } from '../../src/main/engine/index.ts'
import { tallyBatch } from '../../src/main/engine/insight/tally/tally-batch.ts'
import { IDS_PER_MS } from '../../src/main/engine/live/calls/call-id.ts'
import type { Instant } from '../../src/shared/domain.ts'
import { DAY, HOUR, MINUTE, SECOND } from '../../src/shared/time.ts'
import { seededRandom } from './random.ts'
import { DOWNTIME, setUp, STORY } from './story.ts'
import type { DemoSizes } from './story.ts'
import { busyness, taskMaker } from './traffic.ts'
import { World } from './world.ts'

export const USUAL: DemoSizes = { sources: 9, tools: 0, calls: 24_000 }
export const LARGE: DemoSizes = { sources: 100, tools: 20_000, calls: 1_000_000 }

const MONTH = 30 * DAY - HOUR
/** The month passes from one round of Checks to the next. */
const TICK = 5 * MINUTE
const TICKS_PER_COMMIT = 96
const CALLS_WITH_PAYLOADS = 1_000_000
const LEFT_TO_REVIEW = 3
const WHOLE_BACKLOG = { calls: 500_000, subjects: Infinity, tasks: Infinity }

function uptimeOf(end: Instant): [since: Instant, until: Instant][] {
  const edges = [end - MONTH, ...DOWNTIME.flat().map((hoursAgo) => end - hoursAgo * HOUR), end]
  return edges.flatMap((since, at) => (at % 2 === 0 ? [[since, edges[at + 1] ?? end]] : []))
}

async function liveTheMonth(
  world: World,
  calls: number,
  end: Instant,
  moveTo: (at: Instant) => void,
): Promise<void> {
  const { db } = world.engine.services()
  const random = seededRandom(7337)
  const makeTask = taskMaker(world, random)
  const repeatCheck = db.prepare(
    `INSERT INTO checks SELECT NULL, source_id, ?, ?, version_id, tool_count, protocol_version,
       server_json, warnings_json, failure_json FROM checks WHERE id = ?`,
  )
  const ticks = uptimeOf(end).flatMap(([since, until]) =>
    Array.from({ length: (until - since) / TICK }, (_, at) => since + at * TICK),
  )
  const callsPerBusyness = calls / ticks.reduce((sum, at) => sum + busyness(at, end), 0)
  const story = [...STORY]
  let [due, made] = [0, 0]

  function tick(at: Instant): void {
    for (const source of world.sources.filter(({ state }) => state !== 'off')) {
      repeatCheck.run(
        at + Math.ceil(random.next() * 20 * SECOND),
        Math.round(random.around(14)),
        source.checkId,
      )
    }
    due += busyness(at, end) * callsPerBusyness
    while (made < Math.round(due)) {
      made += makeTask(at, at + TICK, calls - made, calls - made <= CALLS_WITH_PAYLOADS)
    }
  }

  const pending: Instant[] = []
  const commit = db.transaction(() => {
    for (const at of pending.splice(0)) tick(at)
    while (tallyBatch(db, 0, WHOLE_BACKLOG).next !== undefined);
  })
  for (const at of ticks) {
    const [hoursAgo = -1, happen] = story[0] ?? []
    if (happen && at >= end - hoursAgo * HOUR) {
      commit()
      moveTo(at)
      await happen(world)
      world.refreshNames()
      story.shift()
    }
    if (pending.push(at) === TICKS_PER_COMMIT) commit()
  }
  commit()
}

/** What the engine would have noted along the way, and what the user would have reviewed. */
function addTraces({ engine }: World, end: Instant): void {
  const { db } = engine.services()
  const insertUptime = db.prepare('INSERT INTO uptime (since, until) VALUES (?, ?)')
  for (const period of uptimeOf(end)) insertUptime.run(...period)
  db.exec(`
    UPDATE sources SET observed_at = (
      SELECT max(finished_at) FROM checks WHERE source_id = sources.id AND version_id IS NOT NULL);
    UPDATE agents SET last_seen_at = (
      SELECT max(last_call) / ${IDS_PER_MS} FROM tasks WHERE agent_id = agents.id);
    UPDATE unknown_calls SET
      verdict = iif(call_id % 3, 'ran', 'did_not_run'),
      note = iif(call_id % 3, 'The request is in the server log.', 'The server log has no such request.'),
      resolved_at = min(call_id / ${IDS_PER_MS} + ${HOUR}, ${end})
    WHERE call_id NOT IN (SELECT call_id FROM unknown_calls ORDER BY call_id DESC LIMIT ${LEFT_TO_REVIEW})`)
}

/** Makes a data folder that holds a month of use, ending now. It refuses a folder with files in it. */
export async function fillDemoFolder(folder: string, sizes: DemoSizes = USUAL): Promise<void> {
  if (existsSync(folder) && readdirSync(folder).length > 0) {
    throw new Error(`${folder} is not empty. Name a new folder for the demo data.`)
  }
  const end = Date.now()
  let now = end - MONTH
  const clock = { ...systemClock, now: () => now }
  const engine = createEngine({ home: resolve(folder), scheduled: false, clock })
  try {
    const world = new World(engine)
    engine.services().db.pragma('cache_size = -200000')
    await setUp(world, sizes)
    world.refreshNames()
    await liveTheMonth(world, sizes.calls, end, (at) => (now = at))
    addTraces(world, end)
  } finally {
    await engine.close()
  }
}
