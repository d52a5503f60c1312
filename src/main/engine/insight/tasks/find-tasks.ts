import type { Database } from 'better-sqlite3'
import type { CallFilter, Search } from '../call-queries/call-filter.ts'
import { callConditions, findCalls, matchingSql, slicesToScan } from '../call-queries/find-calls.ts'
import { type IdRange, NO_END } from '../tally/call-ranges.ts'
import { allOf } from '../tally/subject-filter.ts'

/** A Task's id, and its newest Call that matches. */
type Hit = [taskId: string, callId: number]

function newestFirst([, a]: Hit, [, b]: Hit): number {
  return b - a
}

/** The part of a filter that a row of `tasks` can answer. */
function taskConditions(filter: CallFilter): string {
  return allOf([
    ...(filter.agent_id === undefined ? [] : ['agent_id = @agent_id']),
    ...(filter.task_id === undefined ? [] : ['id = @task_id']),
  ])
}

function newestTasks(db: Database, { filter, page }: Search, limit: number): Hit[] {
  return db
    .prepare<object, Hit>(
      `SELECT id, last_call FROM tasks WHERE last_call >= @from AND last_call < @to
       AND ${taskConditions(filter)} ORDER BY last_call DESC LIMIT @limit`,
    )
    .raw()
    .all({ ...filter, ...page, limit })
}

/** The hits in a range, newest first, each Task once. */
function hitsIn(
  db: Database,
  filter: CallFilter,
  among: 'calls' | 'untallied',
): (range: IdRange) => Hit[] {
  const select = db
    .prepare<object, Hit>(
      `SELECT task_id, max(calls.id) ${matchingSql(filter, among)} GROUP BY task_id`,
    )
    .raw()
  return (range) => select.all({ ...filter, ...range }).toSorted(newestFirst)
}

/** Looking ahead passes every newer Task, so it waits for this many slices of known Tasks. */
const FRUITLESS_SLICES = 3

/** Each Task that has a matching, tallied Call in `page`, newest first. */
async function* talliedHits(db: Database, { filter, page }: Search): AsyncGenerator<Hit> {
  const hitsOf = hitsIn(db, filter, 'calls')
  const newestUnseen = db
    .prepare<object, number>(
      `SELECT last_call FROM tasks WHERE last_call >= @from AND first_call < @to
       AND ${taskConditions(filter)} AND id NOT IN (SELECT value FROM json_each(@seen))
       ORDER BY last_call DESC LIMIT 1`,
    )
    .pluck()
  const seen = new Set<string>()
  let fruitless = 0
  for (let rest: IdRange | undefined = page; rest;) {
    const slices = slicesToScan(db, filter, rest)
    rest = undefined
    for await (const slice of slices) {
      const hits = hitsOf(slice)
      const unseen = hits.filter(([id]) => !seen.has(id))
      for (const [id] of unseen) seen.add(id)
      yield* unseen
      fruitless = unseen.length > 0 ? 0 : fruitless + Math.sign(hits.length)
      if (fruitless < FRUITLESS_SLICES) continue
      fruitless = 0
      // An Agent that never rests has Tasks of a million Calls: go on where another Task ends.
      const last = newestUnseen.get({
        ...filter,
        from: page.from,
        to: slice.from,
        seen: JSON.stringify([...seen]),
      })
      if (last === undefined) return
      if (last >= slice.from) continue
      rest = { from: page.from, to: last + 1 }
      break
    }
  }
}

async function tasksWithMatch(db: Database, search: Search, limit: number): Promise<Hit[]> {
  const { filter, period, page } = search
  const lastCall = db.prepare<[string], number>('SELECT last_call FROM tasks WHERE id = ?').pluck()
  const earlierPages = { from: page.to, to: period.to }
  const hits = new Map<string, number>()

  async function belongsHere(taskId: string): Promise<boolean> {
    const last = lastCall.get(taskId)
    if (last === undefined) return false
    if (last < page.to || page.to >= period.to) return true
    return (await findCalls(db, { ...filter, task_id: taskId }, earlierPages, 1)).length === 0
  }

  async function consider([taskId, callId]: Hit): Promise<void> {
    if (await belongsHere(taskId)) hits.set(taskId, Math.max(callId, hits.get(taskId) ?? 0))
  }

  const running = hitsIn(db, filter, 'untallied')(page)
  for await (const hit of talliedHits(db, search)) {
    await consider(hit)
    if (hits.size === limit) break
  }
  for (const hit of running) await consider(hit)
  return [...hits].toSorted(newestFirst).slice(0, limit)
}

/** The Tasks that hold a matching Call, the one with the newest such Call first. Tally first. */
export async function findTasks(db: Database, search: Search, limit: number): Promise<Hit[]> {
  const { agent_id: _agent, task_id: _task, ...aboutCalls } = search.filter
  const rowsSuffice = callConditions(aboutCalls).length === 0 && search.period.to === NO_END
  return rowsSuffice ? newestTasks(db, search, limit) : tasksWithMatch(db, search, limit)
}
