import { connect, Socket } from 'node:net'
import { join } from 'node:path'
import { McpServer } from '@modelcontextprotocol/server'
import { describe, expect, onTestFinished, test } from 'vitest'
import { lint } from '../../../../../src/main/engine/insight/lint/lint.ts'
import { RULES } from '../../../../../src/main/engine/insight/lint/rules/index.ts'
import { unsavedOptions } from '../../../../../src/main/engine/upstream/unsaved/index.ts'
import { scratchFolder } from '../../../../support/engine.ts'
import { fakeClock } from '../../../../support/fake-clock.ts'
import { flawedCommand, flawedHttpServer } from '../../../../support/flawed-server/index.ts'
import { legacySessions, modernRequests, serveEras } from '../../../../support/sdk-http.ts'

/** Time passes only once the server says that it stalls, or has sent a reply that has no id. */
function linted(target, upstream = {}) {
  const clock = fakeClock()
  function onWire(kind, text) {
    const isStray = kind === 'received' && text.startsWith('{"jsonrpc":"2.0","result":{"prompts"')
    if (target.type !== 'stdio' || (text !== 'stalling' && !isStray)) return
    setImmediate(() => void clock.advance(Math.min(...clock.pending(), 60_000)))
  }
  const borrowed = { clock, upstream: { onWire, ...upstream } }
  return lint(unsavedOptions(target, 'extended', process.env, borrowed).options)
}

async function lintedOver(transport, setup, upstream?) {
  if (transport === 'stdio') return linted(flawedCommand(setup), upstream)
  await using server = await flawedHttpServer(setup)
  const report = await linted(server.target, upstream)
  expect(server.requests.map(({ method }) => method)).not.toContain('tools/call')
  return report
}

function broken({ findings }) {
  return [...new Set(findings.map(({ level, rule }) => `${level} ${rule}`))]
}

const REFUSED = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' })
const TOKEN = 'tok-5f2a9c7e1b3d4680'

/** The rule, its level, where to break it, and the flaw if it has another name than the rule. */
const CASES = [
  ['handshake', 'error', 'legacy stdio', 'modern http'],
  ['capability', 'error', 'legacy stdio', 'modern http'],
  ['pagination', 'warning', 'modern stdio', 'legacy http'],
  ['definition', 'error', 'legacy http', 'modern http'],
  ['hidden-text', 'warning', 'legacy http', 'modern http'],
  ['app-link', 'error', 'legacy http', 'modern http'],
  ['ping', 'error', 'legacy http'],
  ['old-transport', 'warning', 'legacy http'],
  ['origin', 'error', 'legacy http', 'modern http', 'legacy http origin-400'],
  ['content-type', 'error', 'legacy http', 'modern http'],
  ['notification', 'error', 'legacy http'],
  ['get-stream', 'error', 'legacy http'],
  ['version-header', 'error', 'legacy http'],
  ['header-mismatch', 'error', 'modern http'],
  ['session', 'error', 'legacy http', 'legacy http spaced-session', 'both http'],
  ['oauth-metadata', 'error', 'legacy http', 'modern http'],
  ['oauth-metadata', 'warning', 'legacy http own-keys'],
  ['request-meta', 'error', 'modern http'],
  ['unknown-revision', 'error', 'modern http', 'modern stdio'],
  ['unknown-method', 'error', 'legacy stdio', 'legacy http', 'modern http', 'modern http odd-code'],
  ['unknown-method', 'error', 'legacy stdio ignores-unknown', 'modern stdio ignores-unknown'],
  ['unknown-method', 'warning', 'legacy http odd-code'],
  ['reply-id', 'error', 'legacy stdio', 'modern http', 'legacy http numeric-ids'],
  ['reply-id', 'error', 'legacy stdio one-wrong-id', 'legacy http one-wrong-id'],
  ['reply-id', 'error', 'legacy stdio answers-notifications', 'legacy http refuses-text-ids'],
  ['exit', 'warning', 'legacy stdio'],
  ['stdout-noise', 'error', 'legacy stdio', 'modern stdio'],
  ['json-rpc', 'error', 'legacy http', 'modern http'],
  ['result-fields', 'error', 'modern http'],
  ['incomplete', 'warning', 'legacy http'],
].flatMap(([rule, level, ...places]) =>
  places.map((place) => {
    const [era, transport, flaw = rule] = place.split(' ')
    return { rule, level, era, transport, flaw }
  }),
)

describe('a server with one flaw breaks only that rule', () => {
  test('every rule has such a server', () => {
    expect(new Set(CASES.map(({ rule }) => rule))).toEqual(new Set(RULES.map(({ name }) => name)))
  })

  test.for(CASES)(
    '$rule: $flaw, $era, $transport',
    async ({ rule, level, transport, ...setup }) => {
      const token = rule === 'oauth-metadata' ? TOKEN : undefined
      const report = await lintedOver(transport, { ...setup, token })
      expect(broken(report)).toEqual([`${level} ${rule}`])
      const revision = setup.era === 'modern' ? '2026-07-28' : '2025-11-25'
      expect(report.findings[0]).toMatchObject({
        pointer: expect.stringMatching(/^\/\w/),
        section: expect.stringContaining(rule === 'app-link' ? 'ext-apps' : `/${revision}/`),
      })
    },
  )
})

test.for([
  ['legacy', 'http', ['2025-11-25']],
  ['modern', 'http', ['2026-07-28']],
  ['both', 'http', ['2026-07-28', '2025-11-25']],
  ['both', 'stdio', ['2026-07-28', '2025-11-25']],
])('a sound server has no finding: %s, %s', async ([era, transport, protocol_versions]) => {
  const report = await lintedOver(transport, { era, token: TOKEN })
  expect(report).toMatchObject({ findings: [], protocol_versions, duration_ms: 0 })
})

test('a server of the official SDK has no finding in either era', async () => {
  function makeServer() {
    const server = new McpServer({ name: 'sdk', version: '1.0.0' })
    server.registerTool('add', {}, () => expect.unreachable())
    return server
  }
  const served = await serveEras({
    legacy: legacySessions(makeServer),
    modern: modernRequests(makeServer),
  })
  onTestFinished(() => served.close())
  const target = { type: 'http', url: served.url, auth: { mode: 'none' }, headers: {} }
  // The SDK holds back the headers of its stream, which takes real time to tell.
  const { options } = unsavedOptions(target, 'extended', process.env)
  expect(await lint(options, { timeoutSeconds: 20 })).toMatchObject({
    findings: [],
    protocol_versions: ['2026-07-28', '2025-11-25'],
  })
})

test('a named revision is the only one spoken, and decides what is a MUST', async () => {
  const report = await lintedOver(
    'http',
    { era: 'both', flaw: 'origin-400' },
    { revision: '2025-03-26' },
  )
  expect(report).toMatchObject({ findings: [], protocol_versions: ['2025-03-26'] })
  expect(report.rules).not.toContain('version-header')
})

test('a server that ignores everything is given up on after three requests', async () => {
  const report = await lintedOver('stdio', { era: 'legacy', flaw: 'deaf' })
  expect(broken(report)).toEqual(['error capability', 'warning incomplete'])
  expect(report.duration_ms).toBe(40_000)
})

test('a server that goes away is one error, and is not blamed for what it was never asked', async () => {
  await using server = await flawedHttpServer({ era: 'legacy', flaw: 'dies' })
  // Its port is free again, and may be another's by now.
  const hasDied = () => server.requests.at(-1)?.method === 'resources/templates/list'
  const network = {
    resolve: () => Promise.resolve(['127.0.0.1']),
    connect: (_addresses, port) =>
      hasDied() ? new Socket().destroy(REFUSED) : connect(port, '127.0.0.1'),
  }
  const report = await linted(server.target, { network })
  expect(broken(report)).toEqual(['error incomplete', 'warning capability'])
  expect(report.findings[0].message).toMatch(/went away.*ECONNREFUSED/)
})

test('a command that never shakes hands is shown with its stderr', async () => {
  const report = await lintedOver('stdio', { era: 'legacy', flaw: 'mute' })
  expect(broken(report)).toEqual(['error handshake'])
  expect(report.findings[0].message).toMatch(/within 1 min.*Waiting for a licence/s)
})

test('a command that starts slowly is still linted in both eras', async () => {
  const env = { MARK: join(scratchFolder(), 'started') }
  expect(await linted(flawedCommand({ era: 'both', flaw: 'slow-start' }, env))).toMatchObject({
    findings: [],
    protocol_versions: ['2026-07-28', '2025-11-25'],
    duration_ms: 3000,
  })
})

test('a handshake without ids is named at once', async () => {
  const report = await lintedOver('stdio', { era: 'modern', flaw: 'no-ids' })
  expect(broken(report)).toEqual(['error handshake', 'error reply-id'])
})

test('a crash is put down to its request, and undeclared Tools are found', async () => {
  const [crashed, undeclared] = await Promise.all([
    lintedOver('stdio', { era: 'legacy', flaw: 'crashes' }),
    lintedOver('http', { era: 'legacy', flaw: 'undeclared' }),
  ])
  expect(broken(crashed)).toEqual(['error unknown-method', 'error incomplete'])
  expect(crashed.findings[0].message).toContain('exited with code 7')
  expect(broken(undeclared)).toEqual(['error capability'])
})

test('only a definition that the specification forbids is an error', async () => {
  const tool = (name, schema = {}, more = {}) => ({
    name,
    inputSchema: { type: 'object', ...schema },
    ...more,
  })
  const DRAFT_7 = 'http://json-schema.org/draft-07/schema#'
  const tools = [
    tool('typo', { properties: { a: { type: 'strng' } } }),
    tool('dangling', { properties: { a: { $ref: '#/$defs/a' } } }),
    tool('nulls', {}, { description: null }),
    tool('listing', {}, { outputSchema: { type: 'array' } }),
    7,
    tool('anything', { properties: { a: true } }),
    tool('twice', { $schema: DRAFT_7, properties: { a: { enum: [1, 1] } } }),
    tool('remote', { properties: { a: { $ref: 'urn:schemas:a' } } }),
    tool('dialect', { $schema: 'http://json-schema.org/draft-04/schema#' }),
    tool('a/b'),
    tool('add'),
  ]
  const { findings } = await lintedOver('http', { era: 'legacy', tools, prompts: [{ name: 1 }] })
  expect(findings.map(({ level, pointer }) => `${level} ${pointer}`)).toEqual([
    'error /tools/typo/inputSchema/properties/a/type',
    'error /tools/dangling/inputSchema/properties/a/$ref',
    'error /tools/nulls/description',
    'error /tools/listing/outputSchema/type',
    'error /tools/6',
    'error /tools/anything/inputSchema/properties/a',
    'error /prompts/0/name',
    'warning /tools/twice/inputSchema/properties/a/enum',
    'warning /tools/remote/inputSchema/properties/a/$ref',
    'warning /tools/dialect/inputSchema/$schema',
    'warning /tools/a~1b/name',
    'warning /tools/add/name',
  ])
})

test('a credential in a definition is masked before it is cut', async () => {
  const $schema = `${'x'.repeat(65)}${TOKEN}`
  const tools = [{ name: TOKEN, inputSchema: { type: 'object', $schema } }]
  const { findings } = await lintedOver('http', { era: 'legacy', tools, token: TOKEN })
  expect(findings[0].message).toContain('The dialect')
  expect(JSON.stringify(findings)).not.toContain(TOKEN.slice(0, 8))
})

test('a flood of findings is cut short, with the errors kept', async () => {
  const tools = Array.from({ length: 150 }, (_, at) => ({
    name: `tool ${at}`,
    inputSchema: at === 149 ? null : { type: 'object' },
  }))
  const { findings, errors, warnings } = await lintedOver('http', { era: 'legacy', tools })
  expect([errors, warnings]).toEqual([1, 150])
  expect(findings).toHaveLength(101)
  expect(findings[0].level).toBe('error')
  expect(findings.at(-1).message).toBe('This rule has 51 more findings.')
})

describe('OAuth metadata', () => {
  test('is linted without a credential, and is never sent one', async () => {
    await using server = await flawedHttpServer({
      era: 'legacy',
      token: TOKEN,
      resource: { resource: 'https://other.invalid/mcp' },
      issuer: {
        issuer: 'https://other.invalid',
        token_endpoint: 'http://other.invalid/token',
        code_challenge_methods_supported: ['plain'],
      },
    })
    const { findings } = await linted({ ...server.target, auth: { mode: 'none' } })
    expect(findings.map(({ level, pointer }) => `${level} ${pointer}`)).toEqual([
      'error /oauth/protected_resource/resource',
      'error /oauth/authorization_server/issuer',
      'error /oauth/authorization_server/token_endpoint',
      'error /oauth/authorization_server/code_challenge_methods_supported',
      'warning /handshake',
    ])
    await linted(server.target)
    const fetched = server.requests.filter(({ path }) => path.startsWith('/.well-known'))
    expect(fetched.map(({ authorization }) => authorization)).toEqual(Array(4).fill(undefined))
  })

  test('is not followed to an address that the reach rules refuse', async () => {
    await using other = await flawedHttpServer({ era: 'legacy' })
    const issuer = `https://inside.invalid:${new URL(other.url).port}`
    const resource = { authorization_servers: [issuer] }
    const ports: number[] = []
    const network = {
      resolve: () => Promise.resolve(['127.0.0.1']),
      connect(_addresses, port) {
        ports.push(port)
        return connect(port, '127.0.0.1')
      },
    }
    const report = await lintedOver('http', { era: 'legacy', token: TOKEN, resource }, { network })
    expect(broken(report)).toEqual(['warning oauth-metadata'])
    expect(report.findings[0].message).toContain('a private address')
    expect(ports).not.toContain(Number(new URL(other.url).port))
  })

  test.for([
    ['legacy', 'warning'],
    ['modern', 'error'],
  ])('an issuer that differs by a final slash: %s, %s', async ([era, level]) => {
    const issuer = { issuer: '' }
    await using server = await flawedHttpServer({ era, token: TOKEN, issuer })
    issuer.issuer = new URL('/', server.url).href
    expect(broken(await linted(server.target))).toEqual([`${level} oauth-metadata`])
  })

  test('a refused credential is an error, so that CI cannot pass unseen', async () => {
    await using server = await flawedHttpServer({ era: 'legacy', token: TOKEN })
    const report = await linted({ ...server.target, auth: { mode: 'bearer', token: 'stale-1234' } })
    expect(broken(report)).toEqual(['error handshake'])
  })
})
