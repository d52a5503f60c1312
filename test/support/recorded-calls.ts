import { firstIdAt, IDS_PER_MS } from '../../src/main/engine/live/calls/call-id.ts'
import { testEngine } from './engine.ts'

/**
 * Writes Calls straight into an engine's store, as the Call path's commits do, so that a test can
 * place them at any time. The Sources `s1` to `s3` and the Agents `a1` to `a3` exist.
 */
function callRecorder(services) {
  const { db } = services
  for (const number of [1, 2, 3]) {
    db.prepare(
      `INSERT INTO sources (id, kind, name, status, options_json, created_at)
       VALUES (?, 'mcp', ?, 'live', '{}', 0)`,
    ).run(`s${number}`, `Source ${number}`)
    db.prepare('INSERT INTO agents (id, name, search_mode, created_at) VALUES (?, ?, 0, 0)').run(
      `a${number}`,
      `Agent ${number}`,
    )
  }
  const subject = db
    .prepare(
      `INSERT INTO call_subjects VALUES (NULL, @agent, @source, @native, @tool)
       ON CONFLICT DO UPDATE SET agent_id = agent_id RETURNING id`,
    )
    .pluck()
  const insert = db.prepare(
    `INSERT INTO calls (id, subject_id, task_id, definition_id, outcome, reason, sent, duration_us, error, read_kind)
     VALUES (@number, @subject, @task, @definition, @outcome, @reason, @sent, @micros, @error, nullif(@kind, 'tool'))`,
  )
  const payload = db.prepare('INSERT INTO payloads VALUES (@number, @flags, @args, @result)')
  const untallied = db.prepare('INSERT INTO untallied VALUES (?)')
  let sequence = 0

  function record(fields = {}) {
    const call = {
      at: services.clock.now(),
      kind: 'tool',
      agent: 'a1',
      source: 's1',
      native: 'lookup',
      tool: 'mcp_lookup',
      task: `task-${fields.agent ?? 'a1'}`,
      definition: null,
      outcome: 'succeeded',
      reason: null,
      sent: 1,
      micros: 1000,
      error: null,
      flags: 0,
      result: null,
      ...fields,
    }
    const number = firstIdAt(call.at) + (sequence++ % IDS_PER_MS)
    insert.run({ ...call, number, subject: subject.get(call) })
    if (call.args !== undefined) payload.run({ ...call, number })
    untallied.run(number)
    return { ...call, number, id: String(number) }
  }

  return {
    record,
    recordAll: db.transaction((calls) => calls.map((call) => record(call))),
    finish(call, outcome, reason = null) {
      db.prepare('UPDATE calls SET outcome = ?, reason = ? WHERE id = ?').run(
        outcome,
        reason,
        call.number,
      )
      Object.assign(call, { outcome, reason })
    },
  }
}

/** An engine on the fake clock, with a recorder. It is closed when the test ends. */
export function recordingEngine(options) {
  const engine = testEngine(options)
  const { invoke } = engine
  const services = engine.services()
  return {
    engine,
    services,
    invoke,
    db: services.db,
    clock: services.clock,
    ...callRecorder(services),
  }
}
