import { join } from 'node:path'
import Database from 'better-sqlite3'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { testCli } from './support/cli.ts'
import { lastMessage } from './support/gateway.ts'
import { startHttpServer } from './support/mcp-server/index.ts'

const ROUNDS = Number(process.env.TOOLWATCH_CRASH_ROUNDS ?? 4)
const CLIENTS = 12

test(
  'killed at any moment under load, the engine loses no Call and runs none twice',
  { timeout: 60_000 + ROUNDS * 20_000 },
  async () => {
    await using cli = testCli()
    const server = await startHttpServer()
    onTestFinished(server.close)
    await cli.ok('connection', 'add', 'Up', '--url', server.url)
    const { token } = await cli.ok('agent', 'add', 'Bot')
    await cli.ok('agent', 'assign', 'Bot', 'Up')
    const confirmed = new Set()
    let nonce = 0

    async function callUntilKilled(url) {
      for (;;) {
        const n = ++nonce
        const message = {
          jsonrpc: '2.0',
          id: n,
          method: 'tools/call',
          params: { name: 'mcp_echo', arguments: { n, padding: 'x'.repeat((n % 7) * 1500) } },
        }
        const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
        const answer = await fetch(url, { method: 'POST', headers, body: JSON.stringify(message) })
          .then((response) => response.text())
          .catch(() => {})
        if (answer === undefined) return
        expect(JSON.parse(JSON.parse(lastMessage(answer)).result.content[0].text).n).toBe(n)
        confirmed.add(n)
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
      const reached = server.waitForCall(server.calls.length + calls)
      const load = Promise.all(
        Array.from({ length: CLIENTS }, () => callUntilKilled(engine.mcp_url)),
      )
      await Promise.race([reached, load])
      // Moves the kill to any point between two commits.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000)
      await Promise.all([engine.stop('SIGKILL'), load])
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
    const executed = server.calls.map((call) => call.arguments.n)

    expect(db.pragma('integrity_check', { simple: true })).toBe('ok')
    expect(new Set(executed).size).toBe(executed.length)
    expect(recorded.size).toBe(rows.length)
    expect(executed.filter((n) => !recorded.has(n))).toEqual([])
    expect([...confirmed].filter((n) => recorded.get(n) !== 'succeeded ')).toEqual([])
    expect(new Set(recorded.values())).toEqual(
      new Set(['succeeded ', 'outcome_unknown interrupted']),
    )
    const ran = new Set(executed)
    expect(rows.filter(([n, ending]) => ending === 'succeeded ' && !ran.has(n))).toEqual([])
    expect(total.succeeded + total.outcome_unknown).toBe(rows.length)
  },
)
