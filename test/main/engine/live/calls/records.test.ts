import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { storeFile } from '../../../../../src/main/engine/base/store/open.ts'
import { prunePayloads } from '../../../../../src/main/engine/insight/retention/calls.ts'
import { pruneEverything } from '../../../../../src/main/engine/insight/retention/prune.ts'
import { scrubRecords } from '../../../../../src/main/engine/tenant/sources/scrub.ts'
import { KIB, LIMITS, MIB } from '../../../../../src/shared/limits.ts'
import { DAY, MINUTE } from '../../../../../src/shared/time.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'

const SECRET = 'a-credential-0123456789'
const TRACE = `00-${'ab'.repeat(16)}-${'1'.repeat(16)}-01`
const DONE = { outcome: 'succeeded', reason: null, sent: true }
const PROFILE = {
  revision: '2025-11-25',
  info: { name: 'claude-code', version: '2.1.3' },
  capabilities: { elicitation: { form: {} } },
}

/** Sessions, reads and rounds as the gateway would make them, on the Agent "Bot" and the Source "Up". */
function using(engine) {
  const services = engine.services()
  const { records, db } = services
  const source = services.sources.find('Up')
  const column = (sql) => db.prepare(sql).pluck().all()
  const start = (key, more = {}) =>
    services.sessions.start({
      key,
      kind: 'bridge',
      agent: services.agents.find('Bot'),
      source,
      profile: PROFILE,
      launch: { folder: `/home/ada/${key}`, env: {}, args: [] },
      ...more,
    })
  const open = (session, more = {}) =>
    records.openRead({
      session,
      source,
      method: 'resources/read',
      name: 'notes://today',
      paramsJson: '{"uri":"notes://today"}',
      ...more,
    })
  async function get({ id }) {
    await services.commits.add(() => {})
    return engine.invoke('calls.get', { id: String(id) })
  }
  return {
    engine,
    services,
    column,
    start,
    open,
    get,
    async read(session, more, ending = DONE) {
      const read = await open(session, more)
      await read.close(ending)
      return get(read)
    },
    ask: ({ id }, paramsJson = '{"message":"Sure?"}') =>
      records.asked(id, source, { method: 'elicitation/create', params: JSON.parse(paramsJson) }),
    profileOf: (key) => records.profileOf(services.agents.find('Bot').id, key),
    async prune() {
      await services.tally.catchUp()
      Array.from(pruneEverything(services))
    },
    /** The size that retention goes by, and the true one. */
    async sizes() {
      await services.tally.catchUp()
      return column(`SELECT payload_bytes FROM retention UNION ALL
        SELECT (SELECT total(octet_length(arguments)) + total(octet_length(result)) FROM payloads)
          + (SELECT total(octet_length(question)) + total(octet_length(answer)) FROM rounds)`)
    },
  }
}

async function setUp(options = {}) {
  const engine = testEngine({ scheduled: false })
  const target = { type: 'stdio', command: 'never-started' }
  await engine.invoke('sources.add', {
    name: 'Up',
    target,
    enabled: false,
    wait: false,
    ...options,
  })
  await engine.invoke('agents.add', { name: 'Bot', sources: ['Up'] })
  return using(engine)
}

describe('sessions', () => {
  test('two sessions share a Task only by trace id, and each shows its client and folder', async () => {
    const { engine, start, read } = await setUp()
    const [shop, blog] = [start('shop'), start('blog')]
    const plain = start('plain', { kind: 'agent', launch: undefined })
    const other = start('other', { kind: 'agent', launch: undefined })
    const tasks = []
    for (const session of [shop, blog, plain, shop, other])
      tasks.push((await read(session)).task_id)
    expect(tasks.map((id) => tasks.indexOf(id))).toEqual([0, 1, 2, 0, 2])
    const traced = await read(shop, { traceparent: TRACE })
    expect((await read(blog, { traceparent: TRACE })).task_id).toBe(traced.task_id)

    const client = { client_name: 'claude-code', client_version: '2.1.3' }
    expect(traced.session).toEqual({ ...client, folder: '/home/ada/shop' })
    expect((await engine.invoke('tasks.list')).tasks.map(({ session }) => session)).toEqual(
      ['/home/ada/blog', null, '/home/ada/shop', '/home/ada/blog'].map((folder) => ({
        ...client,
        folder,
      })),
    )
  })

  test('two Agents whose clients chose one key share no Task', async () => {
    const { engine, services, start, read } = await setUp()
    await engine.invoke('agents.add', { name: 'Second' })
    const first = await read(start('same'))
    const second = await read(start('same', { agent: services.agents.find('Second') }))
    expect(second.task_id).not.toBe(first.task_id)
  })

  test.each([true, false])('a restart splits and joins no Task (tallied: %s)', async (tallied) => {
    const tasksOf = async ({ start, read }) => [
      (await read(start('plain', { kind: 'agent' }))).task_id,
      (await read(start('shop'))).task_id,
      (await read(start('blog'))).task_id,
    ]
    const before = await setUp()
    const tasks = await tasksOf(before)
    if (tallied) await before.services.tally.catchUp()
    const after = using(await before.engine.restart())
    expect(await tasksOf(after)).toEqual(tasks)
    expect(after.column('SELECT count(*) FROM client_sessions')).toEqual([3])

    after.engine.clock.jump(5 * MINUTE + 1)
    const later = await tasksOf(using(await after.engine.restart()))
    expect(new Set([...tasks, ...later]).size).toBe(6)
  })

  test("a Call keeps the client that made it, when another uses the Agent's token later", async () => {
    const { start, read, get, column } = await setUp()
    const session = start('plain', { kind: 'agent', launch: undefined })
    const first = await read(session)
    session.profile = { ...PROFILE, info: { name: 'codex', version: '0.1' } }
    expect((await read(session)).session.client_name).toBe('codex')
    session.profile = { ...PROFILE }
    await read(session)
    expect((await get(first)).session.client_name).toBe('claude-code')
    expect(column('SELECT count(*) FROM client_sessions')).toEqual([2])
    session.profile = { ...PROFILE, info: undefined }
    expect((await read(session)).session).toBeNull()
  })

  test("an HTTP session's profile outlives a restart, and the restore of an earlier backup", async () => {
    const { engine, services, start } = await setUp()
    const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
    services.records.sessionId(start('web', { kind: 'http', launch: undefined }))
    const next = await engine.restart()
    expect(using(next).profileOf('web')).toEqual(PROFILE)
    expect(using(next).profileOf('never')).toBeUndefined()
    for (let time = 0; time < 2; time++) await next.invoke('backup.restore', { file })
    expect(using(next).profileOf('web')).toEqual(PROFILE)
    expect(using(next).column('SELECT count(*) FROM client_sessions')).toEqual([1])
  })

  test('retention removes a session with its last Call, and spares those that are in use', async () => {
    const { engine, services, start, open, read, get, prune, column, profileOf } = await setUp()
    const { records, sessions } = services
    await engine.invoke('settings.update', { call_retention_days: 1 })
    const [gone, live, busy] = [start('gone'), start('live'), start('busy')]
    const [streaming, away] = ['streaming', 'away'].map((key) => start(key, { kind: 'http' }))
    for (const session of [streaming, away]) records.sessionId(session)
    for (const session of [gone, live]) await read(session)
    const running = await open(busy)
    for (const session of [gone, busy, away]) sessions.end(session)
    const left = () => column(`SELECT substr(folder, 11) FROM client_sessions ORDER BY 1`)

    engine.clock.jump(3 * DAY)
    await prune()
    expect(left()).toEqual(['away', 'busy', 'live', 'streaming'])
    engine.clock.jump(28 * DAY)
    await prune()
    expect(left()).toEqual(['busy', 'live', 'streaming'])
    expect(profileOf('streaming')).toEqual(PROFILE)
    expect((await get(running)).session.folder).toBe('/home/ada/busy')
    expect((await read(live)).session.folder).toBe('/home/ada/live')
  })
})

describe('rounds', () => {
  test('a record waits while a question is open, and shows each question and answer', async () => {
    const { engine, start, open, ask, get } = await setUp()
    const read = await open(start('shop'))
    const answer = ask(read)
    expect(await get(read)).toMatchObject({ waiting: true, rounds: [{ state: 'waiting' }] })
    expect((await engine.invoke('tasks.list')).tasks).toMatchObject([{ running: 1, waiting: 1 }])
    await engine.clock.advance(4000)
    answer('{"action":"accept","content":{"n":9007199254740993}}')
    ask(read)(undefined)
    expect((await get(read)).waiting).toBe(false)
    const late = ask(read)
    await read.close(DONE)
    late('{"action":"accept"}')
    ask(read)

    expect(await get(read)).toMatchObject({
      waiting: false,
      round_count: 3,
      rounds: [
        {
          state: 'answered',
          waited_ms: 4000,
          question_json: '{"message":"Sure?"}',
          answer_json: '{"action":"accept","content":{"n":9007199254740993}}',
        },
        { state: 'unanswered', answer_json: null },
        { state: 'unanswered', answer_json: null },
      ],
    })
    const found = await engine.invoke('calls.list', { query: 'sure? 9007199254740993' })
    expect(found.calls).toHaveLength(1)
  })

  test('a stop between rounds leaves the question unanswered', async () => {
    const { engine, start, open, ask } = await setUp()
    const read = await open(start('shop'))
    ask(read)
    expect(await using(await engine.restart()).get(read)).toMatchObject({
      outcome: 'outcome_unknown',
      reason: 'interrupted',
      waiting: false,
      rounds: [{ state: 'unanswered', waited_ms: null }],
    })
  })

  test('a secret is masked before the cut, and scrubbed when it becomes known later', async () => {
    const { services, start, open, ask, get, sizes, profileOf } = await setUp()
    const profile = { ...PROFILE, info: { name: SECRET, version: SECRET } }
    const both = async (key) => {
      const session = start(key, { profile, launch: { folder: `/tmp/${SECRET}` } })
      const read = await open(session, { name: `notes://${SECRET}` })
      ask(read, `{"message":"${SECRET}"}`)(`{"a":"${SECRET}${'x'.repeat(300 * KIB)}"}`)
      await read.close({ outcome: 'failed', reason: 'protocol_error', sent: true, detail: SECRET })
      return read
    }
    const early = await both('early')
    services.masker.learn('someone', SECRET, true)
    const late = await both('late')
    expect(JSON.stringify([await get(late), profileOf('late')])).not.toContain(SECRET)

    Array.from(scrubRecords(services.db, services.masker))
    expect(JSON.stringify([await get(early), profileOf('early')])).not.toContain(SECRET)
    for (const read of [early, late]) {
      expect((await get(read)).rounds).toMatchObject([
        { question_masked: true, question_cut: false, answer_masked: true, answer_cut: true },
      ])
    }
    expect(new Set(await sizes()).size).toBe(1)
  })

  test('a Source that keeps no payloads keeps only that a question was asked', async () => {
    const { start, open, ask, get, sizes } = await setUp({ keep_payloads: false })
    const read = await open(start('shop'))
    ask(read)('{"action":"accept"}')
    await read.close({ ...DONE, result: { json: '{"contents":[]}' } })
    expect(await get(read)).toMatchObject({
      arguments_json: null,
      result_json: null,
      rounds: [{ state: 'answered', question_json: null, answer_json: null }],
    })
    expect(await sizes()).toEqual([0, 0])
  })

  test('they count against the bound on payloads, and are erased with their Call', async () => {
    const { engine, services, start, open, ask, get, sizes, prune, column } = await setUp()
    const session = start('shop')
    const reads = []
    for (let count = 0; count < 3; count++) {
      reads.push(await open(session))
      ask(reads[count])(JSON.stringify('confidential'.repeat(1000)))
      await reads[count].close(DONE)
    }
    const [counted, real] = await sizes()
    expect(counted).toBe(real)

    Array.from(prunePayloads(services.db, real - 100))
    expect(await sizes()).toEqual([(real * 2) / 3, (real * 2) / 3])
    expect((await get(reads[0])).rounds).toMatchObject([{ state: 'answered', answer_json: null }])

    engine.clock.jump(31 * DAY)
    await prune()
    expect([...(await sizes()), ...column('SELECT count(*) FROM rounds')]).toEqual([0, 0, 0])
    await engine.close()
    expect(readFileSync(storeFile(engine.home), 'latin1')).not.toContain('confidential')
  })

  test('a server that asks without end fills only so much of the store', async () => {
    const { start, open, ask, get, sizes } = await setUp()
    const session = start('shop')
    const [large, many] = [await open(session), await open(session)]
    for (let count = 0; count < 40; count++) ask(large, `"${'x'.repeat(256 * KIB)}"`)('{}')
    for (let count = 0; count < LIMITS.retainedRounds; count++) ask(many)('{}')
    ask(many)
    const { rounds, round_count, waiting } = await get(many)
    expect([rounds.length, round_count, waiting]).toEqual([1000, 1001, true])
    expect((await get(large)).rounds.filter((round) => round.question_json)).toHaveLength(32)
    expect((await sizes())[0]).toBeLessThan(8.1 * MIB)
  })
})

describe('reads', () => {
  const LOST = { outcome: 'outcome_unknown', reason: 'connection_lost', sent: true }

  test('a read is in its Task with its payloads, and has no Effect', async () => {
    const { engine, start, read } = await setUp()
    const prompt = { method: 'prompts/get', name: 'review', paramsJson: '{"name":"review"}' }
    const ending = { ...DONE, result: { json: '{"messages":[]}' } }
    expect(await read(start('shop'), prompt, ending)).toMatchObject({
      kind: 'prompt',
      read_name: 'review',
      source_name: 'Up',
      native_tool_name: null,
      model_tool_name: null,
      outcome: 'succeeded',
      arguments_json: '{"name":"review"}',
      result_json: '{"messages":[]}',
      effect: null,
    })
    expect((await engine.invoke('tasks.list')).tasks).toMatchObject([
      { first_tool_name: 'review', calls: 1, succeeded: 1 },
    ])
  })

  test('no figure, queue or notification counts a read', async () => {
    const { engine, start, read } = await setUp()
    const session = start('shop')
    await read(session)
    await read(session, { source: undefined }, { outcome: 'other', reason: null, sent: false })
    await read(
      session,
      {},
      { outcome: 'safety_blocked', reason: 'secret_in_arguments', sent: false },
    )
    const lost = await read(session, {}, LOST)
    expect(JSON.stringify(await engine.invoke('system.status'))).not.toContain('unknown_outcomes')

    expect(await engine.invoke('analytics.query', { by: 'tool' })).toMatchObject({
      total: { calls: 0, p50_ms: null },
      groups: [],
    })
    expect((await engine.invoke('analytics.toolSuccess', { agent: 'Bot' })).tools).toEqual([])
    expect(await engine.invoke('report.get')).toMatchObject({
      failures: [],
      safety_blocks: 0,
      unreviewed_unknowns: 0,
    })
    expect(engine.events.filter(({ type }) => type === 'notice')).toEqual([])
    await expect(
      engine.invoke('calls.resolve', { ids: [lost.id], verdict: 'ran' }),
    ).rejects.toThrow('Only a Tool Call')
  })

  test('when the store cannot be written a read is refused, and its Outcome waits', async () => {
    const { engine, services, start, open, ask, get } = await setUp()
    const read = await open(start('shop'))
    services.db.pragma('query_only = ON')
    await expect(open(start('blog'))).rejects.toMatchObject({ code: 'store_unusable' })
    ask(read)('{}')
    await read.close(DONE)
    services.db.pragma('query_only = OFF')
    await engine.clock.advance(2000)
    expect(await get(read)).toMatchObject({ outcome: 'succeeded', rounds: [] })
  })
})
