import { join } from 'node:path'
import Database from 'better-sqlite3'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { openBridge } from './support/bridge.ts'
import { testCli } from './support/cli.ts'
import { lastMessage, MODERN_META } from './support/gateway.ts'
import { AGREED, asking, ASKING_TOOL, CAN_ANSWER } from './support/mcp-server/asking.ts'
import { startHttpServer } from './support/mcp-server/index.ts'

const ROUNDS = Number(process.env.TOOLWATCH_CRASH_ROUNDS ?? 4)
const CLIENTS = 12
/** A server of each era, whose Tool asks a question before it ends. */
const ASKERS = { Old: '2025-11-25', New: '2026-07-28' }
const INTERRUPTED = 'outcome_unknown interrupted'

/** The answer to a `tools/call`, or undefined when the engine has gone. */
async function post(url, token, params, headers = {}) {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })
  const all = { authorization: `Bearer ${token}`, 'content-type': 'application/json', ...headers }
  const answer = await fetch(url, { method: 'POST', headers: all, body })
    .then((response) => response.text())
    .catch(() => {})
  return answer && JSON.parse(lastMessage(answer))
}

/** One round of a modern client's Call of `ask`. `asked` is the result of the round before. */
function askRound(url, token, n, asked?) {
  const _meta = { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': CAN_ANSWER }
  const answers = asked && {
    requestState: asked.requestState,
    inputResponses: Object.fromEntries(
      Object.keys(asked.inputRequests).map((key) => [key, AGREED]),
    ),
  }
  return post(
    url,
    token,
    { name: 'ask', arguments: { n }, _meta, ...answers },
    { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'ask' },
  )
}

test(
  'killed at any moment under load, the engine loses no Call and runs none twice, between rounds either',
  { timeout: 60_000 + ROUNDS * 20_000 },
  async () => {
    await using cli = testCli()
    const server = await startHttpServer()
    onTestFinished(server.close)
    await cli.ok('connection', 'add', 'Up', '--url', server.url)
    const { token } = await cli.ok('agent', 'add', 'Bot')
    await cli.ok('agent', 'assign', 'Bot', 'Up')
    const { began, finished, intercept } = asking()
    for (const [name, revision] of Object.entries(ASKERS)) {
      const asker = await startHttpServer({ revision, tools: [ASKING_TOOL], intercept })
      onTestFinished(asker.close)
      await cli.ok('connection', 'add', name, '--url', asker.url, '--contract', 'extended')
      await cli.ok('agent', 'assign', 'Bot', name)
    }
    const confirmed = new Set()
    /** The Calls that were left between rounds on purpose. */
    const parked = []
    let nonce = 0

    function confirm(n, { result }) {
      expect(JSON.parse(result.content[0].text).n).toBe(n)
      confirmed.add(n)
    }

    async function callUntilKilled(url) {
      for (;;) {
        const n = ++nonce
        const values = { n, padding: 'x'.repeat((n % 7) * 1500) }
        const answer = await post(url, token, { name: 'mcp_echo', arguments: values })
        if (!answer) return
        confirm(n, answer)
      }
    }

    async function askUntilKilled(url) {
      for (;;) {
        const n = ++nonce
        const asked = await askRound(url, token, n)
        const answer = asked && (await askRound(url, token, n, asked.result))
        if (!answer) return
        confirm(n, answer)
      }
    }

    /** Leaves a question open for a client of each era. Gives what to check once the engine is dead. */
    async function park(url, source) {
      const [n, bridged] = [++nonce, ++nonce]
      const bridge = openBridge(
        { cli, token },
        { args: ['--source', source], capabilities: CAN_ANSWER },
      )
      bridge.send(1, 'tools/call', { name: 'ask', arguments: { n: bridged } })
      const { result: asked } = await askRound(`${url}/${source}`, token, n)
      expect(asked.resultType).toBe('input_required')
      await bridge.heard('elicitation/create')
      parked.push({ n, source, asked }, { n: bridged })
      return async () => {
        expect((await bridge.answer(1)).result.content[0].text).toContain('may have run')
        bridge.child.stdin.end()
        await bridge.child
      }
    }

    const moments = fc.record({
      calls: fc.integer({ min: 1, max: 400 }),
      microseconds: fc.nat(3000),
    })
    for (const { calls, microseconds } of fc.sample(fc.noBias(moments), {
      seed: 17,
      numRuns: ROUNDS,
    })) {
      const engine = await cli.serve()
      const url = engine.mcp_url
      // What the last engine was waiting for is not taken by this one.
      for (const { n, source, asked } of parked.slice(-4).filter((call) => call.asked)) {
        const { result, error } = await askRound(`${url}/${source}`, token, n, asked)
        expect(error ?? result.isError).toBeTruthy()
      }
      const afterKill = await Promise.all(Object.keys(ASKERS).map((source) => park(url, source)))
      const reached = server.waitForCall(server.calls.length + calls)
      const load = Promise.all([
        ...Array.from({ length: CLIENTS }, () => callUntilKilled(url)),
        ...Object.keys(ASKERS).map((source) => askUntilKilled(`${url}/${source}`)),
      ])
      await Promise.race([reached, load])
      // Moves the kill to any point between two commits.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000)
      await Promise.all([engine.stop('SIGKILL'), load])
      await Promise.all(afterKill.map((check) => check()))
      server.requests.length = 0
    }

    const { total } = await cli.ok('analytics')
    const db = new Database(join(cli.home, 'toolwatch.db'), { readonly: true })
    onTestFinished(() => db.close())
    const rows = db
      .prepare(
        "SELECT arguments ->> 'n', outcome || ' ' || coalesce(reason, '') FROM calls JOIN payloads ON call_id = id",
      )
      .raw()
      .all()
    const recorded = new Map(rows)
    const executed = [...server.calls.map((call) => call.arguments.n), ...began]

    expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
    expect(new Set(executed).size).toBe(executed.length)
    expect(new Set(finished).size).toBe(finished.length)
    expect(recorded.size).toBe(rows.length)
    expect(executed.filter((n) => !recorded.has(n))).toEqual([])
    expect([...confirmed].filter((n) => recorded.get(n) !== 'succeeded ')).toEqual([])
    expect(new Set(recorded.values())).toEqual(new Set(['succeeded ', INTERRUPTED]))
    expect(
      parked.filter(({ n }) => recorded.get(n) !== INTERRUPTED || finished.includes(n)),
    ).toEqual([])
    const ran = new Set([...server.calls.map((call) => call.arguments.n), ...finished])
    expect(rows.filter(([n, ending]) => ending === 'succeeded ' && !ran.has(n))).toEqual([])
    expect(total.succeeded + total.outcome_unknown).toBe(rows.length)
  },
)
