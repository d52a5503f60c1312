import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer, request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { execa } from 'execa'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startRuntime } from '../../src/main/server/runtime.ts'
import { startHttpServer, tool } from '../support/mcp-server/index.ts'

const say = (words) => ({ type: 'text', text: words })
const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' }
const resource = {
  type: 'resource',
  resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note' },
}

/** What the suite expects of the Tools that it calls by name. */
const RESULTS = {
  test_simple_text: { content: [say('Hello')] },
  test_error_handling: { content: [say('It failed')], isError: true },
  test_image_content: { content: [image] },
  test_audio_content: { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [say('Mixed'), image, resource] },
}

const SCHEMA_2020 = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: {
    address: { $anchor: 'addressDef', type: 'object', properties: { city: { type: 'string' } } },
  },
  properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
  additionalProperties: false,
  ...JSON.parse('{"if":{"required":["address"]},"then":{"required":["name"]},"else":{}}'),
}

/** The suite knows native names and sends no token, so this front translates and adds ours. */
function front(engineUrl, token) {
  const toModelNames = (words) =>
    words
      .replaceAll(/\b(?=test_|json_schema_2020_12_tool)/g, 'mcp_')
      .replace('mcp_test_tool_with_progress', 'mcp_progress')
  return createServer((req, res) => {
    void text(req).then((body) => {
      const own = `127.0.0.1:${req.socket.localPort}`
      const headers = Object.fromEntries(
        Object.entries(req.headers)
          .filter(([name]) => name !== 'content-length')
          .map(([name, value]) => [
            name,
            toModelNames(value).replace(own, new URL(engineUrl).host),
          ]),
      )
      const relay = request(
        `${engineUrl}/mcp`,
        { method: req.method, headers: { ...headers, authorization: `Bearer ${token}` } },
        (answer) => {
          const { 'content-length': _length, ...kept } = answer.headers
          res.writeHead(answer.statusCode, kept).flushHeaders()
          answer.on('data', (chunk) =>
            res.write(String(chunk).replaceAll('"name":"mcp_', '"name":"')),
          )
          answer.on('close', () => res.end())
        },
      )
      relay.on('error', () => res.destroy())
      res.on('close', () => relay.destroy())
      relay.end(toModelNames(body))
    })
  })
}

let url
const stops = []

beforeAll(async () => {
  const home = mkdtempSync(join(tmpdir(), 'toolwatch-conformance-'))
  const tools = [
    tool('json_schema_2020_12_tool', { inputSchema: SCHEMA_2020 }),
    tool('progress'),
    ...Object.keys(RESULTS).map((name) => tool(name)),
  ]
  const upstream = await startHttpServer({ tools, results: RESULTS })
  const runtime = await startRuntime({ home, port: 0, startedBy: 'person' })
  await runtime.engine.invoke('sources.add', {
    name: 'Suite',
    contract: 'extended',
    target: { type: 'http', url: upstream.url },
  })
  const { token } = await runtime.engine.invoke('agents.add', { name: 'Suite', sources: ['Suite'] })
  const server = front(runtime.url, token)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  url = `http://127.0.0.1:${server.address().port}/mcp`
  stops.push(
    () => server.close().closeAllConnections(),
    () => runtime.stop(),
    upstream.close,
    () => rmSync(home, { recursive: true }),
  )
})

afterAll(async () => {
  for (const stop of stops) await stop()
})

async function conformance(scenario, revision) {
  const args = ['server', '--url', url, '--scenario', scenario, '--spec-version', revision]
  const options = { preferLocal: true, localDir: import.meta.dirname, cwd: tmpdir() }
  return (await execa('conformance', args, { ...options, all: true, reject: false })).all
}

const CALLS = [
  'simple-text',
  'error',
  'with-progress',
  'image',
  'audio',
  'embedded-resource',
  'mixed-content',
]
const BOTH_ERAS = [
  'tools-list',
  ...CALLS.map((name) => `tools-call-${name}`),
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
]

test.concurrent.for([
  ...[
    'server-initialize',
    'server-session-lifecycle',
    'ping',
    'json-schema-2020-12',
    ...BOTH_ERAS,
  ].map((name) => [name, '2025-11-25']),
  ...['http-header-validation', ...BOTH_ERAS].map((name) => [name, '2026-07-28']),
])(
  'the conformance scenario %s passes under %s',
  { timeout: 90_000 },
  async ([scenario, revision]) => {
    expect(await conformance(scenario, revision)).toMatch(/Passed: [1-9]\d*\/\d+, 0 failed/)
  },
)

// Under 2026-07-28 the scenario also wants a Tool with `allOf` at its root. Model APIs refuse such
// a Tool, so Toolwatch never offers one.
test('json-schema-2020-12 under 2026-07-28 misses only its check for a root allOf', async () => {
  const report = await conformance('json-schema-2020-12', '2026-07-28')
  expect(report).toContain('Passed: 7/8, 1 failed')
  expect(report).toMatch(/composition-keywords-preserved.*FAILURE/)
})
