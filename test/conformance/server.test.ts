import { once } from 'node:events'
import { existsSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, beforeAll, describe, test } from 'vitest'
import { startConformanceServer } from '../support/conformance-server/index.ts'
import { sharedRuntime } from '../support/shared-runtime.ts'
import { conformance } from './suite.ts'

const stops = []
afterAll(async () => {
  for (const stop of stops.toReversed()) await stop()
})

const unchanged = (words) => words

/**
 * The suite sends no token, so it is given this front, which adds ours. A `Host` or `Origin` that
 * names the front names the endpoint instead; any other reaches the endpoint as it was sent.
 */
async function startFront({ url, headers }, { inward = unchanged, outward = unchanged } = {}) {
  const front = createServer(async (req, res) => {
    const body = inward(await text(req))
    const { 'content-length': _length, ...sent } = req.headers
    for (const [name, value] of Object.entries(sent)) {
      sent[name] = inward(value).replace(address, new URL(url).host)
    }
    const relay = request(url, { method: req.method, headers: { ...sent, ...headers } })
    relay.on('response', (answer) => {
      const { 'content-length': _size, ...kept } = answer.headers
      res.writeHead(answer.statusCode, kept).flushHeaders()
      answer.setEncoding('utf8').on('data', (chunk) => res.write(outward(chunk)))
      answer.on('close', () => res.end())
    })
    relay.on('error', () => res.destroy())
    res.on('close', () => relay.destroy())
    relay.end(body)
  })
  await once(front.listen(0, '127.0.0.1'), 'listening')
  stops.push(() => front.close().closeAllConnections())
  const address = `127.0.0.1:${front.address().port}`
  return `http://${address}/mcp`
}

const NATIVE_NAME =
  /\b(?=test_|(json_schema_2020_12_tool|greet|slow_compute|\w+_job|confirm_delete|multi_input)\b)/g

/** The suite knows only native names, so the front of the combined endpoint also translates. */
const MODEL_NAMES = {
  inward: (words) => words.replaceAll(NATIVE_NAME, 'mcp_'),
  outward: (words) => words.replaceAll('"name":"mcp_', '"name":"'),
}

/** Runs all scenarios of a revision in one process, and gives each one's checks. */
async function play(url, revision, scratch) {
  const folder = mkdtempSync(join(scratch, 'results-'))
  const args = ['server', '--url', url, '--requirements', revision, '--output-dir', folder]
  const output = await conformance(args)
  return Object.fromEntries(
    readdirSync(folder).map((name) => {
      const [, scenario] = /^server-(.+)-\d{4}-\d\d-\d\dT/.exec(name)
      const file = join(folder, name, 'checks.json')
      if (existsSync(file)) return [scenario, JSON.parse(readFileSync(file, 'utf8'))]
      const errorMessage = new RegExp(`Failed to run scenario ${scenario}:.*`).exec(output)?.[0]
      return [scenario, [{ id: scenario, status: 'FAILURE', errorMessage }]]
    }),
  )
}

async function playEverywhere(revision) {
  const results = {}
  for (const place of ['direct', 'source', 'combined']) {
    const upstream = await startConformanceServer({ rootAllOf: place !== 'combined' })
    const engine = await sharedRuntime()
    stops.push(upstream.close, engine.close)
    await engine.addSource('Suite', { type: 'http', url: upstream.url })
    const { token } = await engine.invoke('agents.add', { name: 'Suite', sources: ['Suite'] })
    const urls = {
      direct: () => upstream.url,
      source: () => startFront(engine.endpoint(token, 'Suite').http),
      combined: () => startFront(engine.endpoint(token).http, MODEL_NAMES),
    }
    results[place] = await play(await urls[place](), revision, engine.scratch)
  }
  return results
}

async function requiredBy(revision) {
  const listing = await conformance(['list', '--requirements', revision])
  const [, lines] = /^Server scenarios.*\n((?: {2}- .+\n)+)/m.exec(listing)
  return lines.match(/(?<=- ).+/g)
}

/** Scenarios that the suite runs but does not require, and that we hold ourselves to as well. */
const OPTIONAL = {
  '2025-11-25': ['server-session-lifecycle', 'json-schema-2020-12'],
  '2026-07-28': [
    'json-schema-2020-12',
    'http-header-validation',
    'http-custom-header-server-validation',
    'tasks-lifecycle',
    'tasks-capability-negotiation',
    'tasks-wire-fields',
    'tasks-request-state-removal',
    'tasks-mrtr-input',
    'tasks-request-headers',
    'tasks-dispatch-and-envelope',
    'tasks-required-task-error',
    'tasks-mrtr-composition',
  ],
}

/** The checks that the combined endpoint does not have to pass, by the reason. */
const COMBINED_MISSES = Object.values({
  'a server’s JSON-RPC error becomes a result with isError': [
    'sep-2575-server-rejects-undeclared-capability',
    'sep-2575-missing-capability-http-400',
    'sep-2663-tasks-get-status-failed',
  ],
  'it follows an MCP task for a client that cannot': [
    'sep-2663-server-returns-missing-capability-when-required',
  ],
  'a change of Tools is announced after its Check, which can be later than the suite waits': [
    'sep-2575-server-sends-tools-list-changed-on-subscription',
  ],
  'model APIs refuse a root allOf, so no Tool with one is offered': [
    'sep-2106-composition-keywords-preserved',
  ],
}).flat()

/** It leaves `x-mcp-header` out of what it offers, so this scenario finds nothing to test. */
const NOT_AT_COMBINED = 'http-custom-header-server-validation'

/** `INFO` is the verdict on a choice that the protocol leaves open, such as JSON or a stream. */
const passed = (checks) =>
  checks.filter(({ status }) => status === 'SUCCESS' || status === 'INFO').map(({ id }) => id)
const faults = (checks) =>
  checks
    .filter(({ status }) => status === 'FAILURE' || status === 'WARNING')
    .map(({ id, status, errorMessage }) => ({ id, status, errorMessage }))

const REVISIONS = await Promise.all(
  Object.keys(OPTIONAL).map(async (revision) => [revision, await requiredBy(revision)]),
)

describe.concurrent.each(REVISIONS)('under %s', (revision, required) => {
  const scenarios = [...required, ...OPTIONAL[revision]]
  let results
  beforeAll(async () => {
    results = await playEverywhere(revision)
  }, 180_000)

  test.for(scenarios)('our upstream passes %s directly', (scenario, { expect }) => {
    expect(faults(results.direct[scenario])).toEqual([])
    expect(passed(results.direct[scenario])).not.toEqual([])
  })

  test.for(scenarios)('a Source endpoint passes %s', (scenario, { expect }) => {
    expect(faults(results.source[scenario])).toEqual([])
    // A check that the suite skips is no fault, so none may be skipped that passes directly.
    expect(passed(results.source[scenario])).toEqual(
      expect.arrayContaining(passed(results.direct[scenario])),
    )
  })

  const atCombined = scenarios.filter((scenario) => scenario !== NOT_AT_COMBINED)
  test.for(atCombined)('the combined endpoint passes %s', (scenario, { expect }) => {
    const checks = results.combined[scenario].filter(({ id }) => !COMBINED_MISSES.includes(id))
    expect(faults(checks)).toEqual([])
    expect(passed(checks)).not.toEqual([])
  })
})
