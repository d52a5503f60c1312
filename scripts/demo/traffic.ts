import { hash } from 'node:crypto'
import { firstIdAt, IDS_PER_MS } from '../../src/main/engine/live/calls/call-id.ts'
import type { Instant } from '../../src/shared/domain.ts'
import { HOUR } from '../../src/shared/time.ts'
import { endingOf, unsent } from './endings.ts'
import type { DemoOutcome } from './endings.ts'
import type { Random } from './random.ts'
import type { DemoAgent, World } from './world.ts'

/** How busy a moment is: mostly working hours, on weekdays, and always the hours before `end`. */
export function busyness(at: Instant, end: Instant): number {
  if (at > end - 3 * HOUR) return 1
  const date = new Date(at)
  const daytime = Math.exp(-(((date.getHours() - 13) / 4.5) ** 2))
  const weekend = date.getDay() % 6 === 0
  return (0.12 + daytime) * (weekend ? 0.45 : 1) * (1 + 0.15 * Math.sin(date.getDate() * 2.3))
}

const MISREMEMBERED = ['mcp_search_contacts', 'mcp_query', 'mcp_list_tickets']

interface DemoCall {
  at: Instant
  subject: [agent: string, source: string, nativeName: string, modelName: string]
  definitionId: number | null
  args: object
  ending: DemoOutcome
}

/** Writes Calls as the Call path does, many times faster than making them. */
function callWriter({
  engine,
}: World): (task: string, call: DemoCall, keepPayloads: boolean) => boolean {
  const { db } = engine.services()
  const subjects = new Map<string, number | bigint>()
  const insertSubject = db.prepare('INSERT INTO call_subjects VALUES (NULL, ?, ?, ?, ?)')
  const insertCall = db.prepare(
    `INSERT OR IGNORE INTO calls (id, subject_id, task_id, definition_id, outcome, reason, sent, duration_us, error)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
  )
  const insertPayload = db.prepare('INSERT INTO payloads VALUES (?, 0, ?, ?)')
  const insertUntallied = db.prepare('INSERT INTO untallied VALUES (?)')
  let written = 0
  return (task, { at, subject, definitionId, args, ending }, keepPayloads) => {
    const key = subject.join()
    const subjectId = subjects.get(key) ?? insertSubject.run(...subject).lastInsertRowid
    subjects.set(key, subjectId)
    const id = firstIdAt(Math.floor(at)) + (written++ % IDS_PER_MS)
    const { outcome, reason, sent, ms, error, result } = ending
    const row = [
      subjectId,
      task,
      definitionId,
      outcome,
      reason,
      Number(sent),
      Math.round(ms * 1000),
      error,
    ]
    if (insertCall.run(id, ...row).changes === 0) return false
    if (keepPayloads)
      insertPayload.run(id, JSON.stringify(args), result ? JSON.stringify(result) : null)
    insertUntallied.run(id)
    return true
  }
}

/** Gives a function that records one Task of up to `most` Calls in a period, and says how many. */
export function taskMaker(
  world: World,
  random: Random,
): (since: Instant, until: Instant, most: number, keepPayloads: boolean) => number {
  const write = callWriter(world)

  function pickAgent(): DemoAgent | undefined {
    const agents = [...world.agents.values()]
    let rest = random.next() * agents.reduce((sum, { share }) => sum + share, 0)
    return agents.find(({ share }) => (rest -= share) < 0)
  }

  function callOf(agent: DemoAgent, at: Instant): DemoCall | undefined {
    if (random.chance(0.003)) {
      const subject: DemoCall['subject'] = [agent.id, '', '', random.favourite(MISREMEMBERED) ?? '']
      return { at, subject, definitionId: null, args: {}, ending: unsent('other', 'unknown_tool') }
    }
    const source = random.favourite(agent.sources)
    const called = source && random.favourite(source.callable)
    const ending = source && called && endingOf(source, called.tool, at, random)
    if (!ending) return undefined
    const { tool, modelName, definitionId } = called
    return {
      at,
      subject: [agent.id, source.id, tool.name, modelName],
      definitionId,
      args: tool.args,
      ending,
    }
  }

  return (since, until, most, keepPayloads) => {
    const agent = pickAgent()
    const task = `${hash('md5', String(random.next()) + since)}-${agent?.id.slice(0, 8)}`
    const length = Math.min(most, Math.ceil(random.around(7)))
    let made = 0
    let at = since + random.next() * 0.7 * (until - since)
    for (let step = 0; agent && step < length && at < until; step++) {
      const call = callOf(agent, at)
      if (call && write(task, call, keepPayloads)) made++
      at += (call?.ending.ms ?? 0) + random.around(2500)
    }
    return made
  }
}
