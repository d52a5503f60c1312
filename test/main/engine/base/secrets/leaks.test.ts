import { generateKeyPairSync } from 'node:crypto'
import { inspect } from 'node:util'
import { expect, test } from 'vitest'
import { Masker } from '../../../../../src/main/engine/base/secrets/masker.ts'
import { testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { startHttpServer, stdioServer } from '../../../../support/mcp-server/index.ts'

const TOKEN = 'tok-5f2c9e71d0b34a68'
const bearer = (token) => ({ target: { auth: { mode: 'bearer', token } } })

test('a secret of several lines stays out of Traffic, which takes stderr line by line', async () => {
  const engine = testEngine()
  const SIGNING_KEY = 'first-line-of-the-key\r\nsecond-line-of-the-key'
  const target = { type: 'stdio', ...stdioServer(), env: { SIGNING_KEY } }
  await engine.invoke('sources.add', { name: 'Up', target })
  const arguments_json = JSON.stringify({ stderr: `Bad key:\n${SIGNING_KEY}\n` })
  await engine.invoke('calls.run', { tool: 'mcp_exit', arguments_json })

  const seen = JSON.stringify([
    await engine.invoke('traffic.list', { source: 'Up', whole: true }),
    await engine.invoke('calls.list'),
  ])
  expect(seen).toContain('Bad key')
  expect(seen).not.toContain('line-of-the-key')
})

test('a variable that ends in a line break is still known as the credential that is sent', async () => {
  const { engine, gateway, lastCall } = await gatewayWithServer(
    {},
    {},
    { env: { KEY: `${TOKEN}\n` } },
  )
  await addServer(engine, 'Other', { tools: [] }, bearer('${env:KEY}'))
  await gateway.call('mcp_echo', { text: TOKEN })
  expect(await lastCall()).toMatchObject({ outcome: 'safety_blocked' })
})

test.for([
  ['ada:p%40ss-word', 'ada:p@ss-word'],
  ['only-a-token', 'only-a-token:'],
])('the Basic credential made of the user info %s is masked', async ([written, sent]) => {
  const engine = testEngine()
  const server = await startHttpServer({
    intercept: (_message, req, res) => Boolean(res.writeHead(500).end(req.headers.authorization)),
  })
  const target = { type: 'http', url: server.url.replace('//', `//${written}@`) }
  const source = await engine.invoke('sources.add', { name: 'Up', target })
  await server.close()
  expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa(sent)}`)
  expect(source.last_check.failure.message).toMatch(/Basic ••••$/)
})

test('a backslash cannot make another origin pass for the old one', async () => {
  const { engine, server } = await gatewayWithServer({}, bearer(TOKEN))
  const other = await startHttpServer()
  const url = `http://127.0.0.1:${other.port}\\@127.0.0.1:${server.port}/mcp`
  await engine.invoke('sources.update', { source: 'Up', target: { ...server.source.target, url } })
  await other.close()
  expect(other.requests).not.toEqual([])
  expect(JSON.stringify(other.requests)).not.toContain(TOKEN)
})

test('a catalog API token is never sent or stored, even after a restart', async () => {
  const { engine: first, server, agent } = await gatewayWithServer()
  const { publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const { access_token } = await first.invoke('apiTokens.issue', {
    jwk_json: JSON.stringify(publicKey.export({ format: 'jwk' })),
    permissions: ['tools:read_catalog'],
  })
  const engine = await first.restart()
  await (
    await serveGateway(engine, agent.token)
  ).call('mcp_echo', { text: `Use ${access_token} now` })

  expect(server.calls).toEqual([])
  const stored = engine.services().db.prepare('SELECT arguments FROM payloads').pluck().get()
  expect(stored).toBe('{"text":"Use •••• now"}')
})

test('an unexpected error reaches the log with its secrets masked', async () => {
  const lines = []
  const write = (details, message) => lines.push(message + inspect(details, { depth: 9 }))
  const engine = testEngine({ log: { info: write, warn: write, error: write } })
  await addServer(engine, 'Up', {}, bearer(TOKEN))
  engine.extend({
    'settings.get'() {
      throw new Error('Refused', { cause: Object.assign(new Error(TOKEN), { input: TOKEN }) })
    },
  })
  await engine.dispatch('settings.get', {})
  expect(lines.join()).toContain('Refused')
  expect(lines.join()).not.toContain(TOKEN)
})

test('tokens that are renewed for months do not pile up, and push out no other secret', () => {
  const masker = new Masker()
  masker.learn('crm', TOKEN, true)
  for (let hour = 1000; hour < 2000; hour++) masker.learnRenewed('crm', `access-token-${hour}`)
  expect(masker.mask(`${TOKEN} access-token-1000 access-token-1990 access-token-1999`)).toBe(
    '•••• access-token-1000 •••• ••••',
  )
})

test('a secret outside ASCII is found in JSON that escapes such characters', () => {
  const masker = new Masker()
  masker.learn('crm', 'contraseña/secreta', true)
  const json = String.raw`{"text":"contrase\u00F1a\/secreta"}`
  expect(masker.holdsForeignSecret(json, 'other', () => false)).toBe(true)
  expect(masker.mask(json)).toBe('{"text":"••••"}')
})
