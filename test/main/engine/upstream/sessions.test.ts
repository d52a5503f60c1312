import { describe, expect, test } from 'vitest'
import { MINUTE } from '../../../../src/shared/time.ts'
import { testEngine } from '../../../support/engine.ts'
import { tool } from '../../../support/mcp-server/index.ts'
import {
  answer,
  count,
  events,
  json,
  LEGACY,
  MODERN,
  on,
  overHttp,
  overStdio,
  serve,
  textOf,
} from './support.ts'

describe('a lost MCP session', () => {
  test('is renewed once for all Calls, each of which runs once', async () => {
    const { server, call, upstream, stale } = await overHttp({ sessions: true }, { listens: true })
    await upstream.list()
    server.forgetSessions()
    const answers = await Promise.all([1, 2, 3].map((n) => call('echo', { n })))
    expect(answers.map(textOf)).toEqual(['{"n":1}', '{"n":2}', '{"n":3}'])
    expect(server.calls).toHaveLength(3)
    expect(count(server, 'initialize')).toBe(2)
    expect(stale.entries.length).toBeGreaterThan(0)
  })

  test('does not fail a Check', async () => {
    const { server, names } = await overHttp({ sessions: true, tools: [tool('a')] })
    await names()
    server.forgetSessions()
    expect(await names()).toEqual(['a'])
  })

  test('does not cut off a Call that is still running', async () => {
    const { server, start, call } = await overHttp({ sessions: true })
    const held = start('hold')
    await server.waitForCall()
    server.forgetSessions()
    await call('release')
    expect(textOf(await held.delivery)).toBe('released')
  })

  test('allows one more send and no third', async () => {
    const { server, call } = await overHttp({
      sessions: true,
      ...on('tools/call', (res) => res.writeHead(404).end()),
    })
    expect(await call('echo')).toMatchObject({ kind: 'refused' })
    expect(count(server, 'tools/call')).toBe(2)
  })

  test('told by a 400 is renewed for the next Call, and this one is not sent again', async () => {
    const { server, call } = await overHttp({
      sessions: true,
      ...on('tools/call', (res) => res.writeHead(400).end('No valid session ID')),
    })
    expect(await call('echo')).toMatchObject({ kind: 'refused' })
    server.intercept(undefined)
    expect((await call('echo')).kind).toBe('result')
    expect([count(server, 'tools/call'), count(server, 'initialize')]).toEqual([2, 2])
  })
})

describe('a stream that ends before its answer', () => {
  function polling(resume, revision = LEGACY) {
    let call
    const intercept = (message, req, res) => {
      if (message?.method === 'tools/call') {
        call = message
        events(res).end('id: first\ndata:\n\n')
      } else if (req.method === 'GET') resume(res, call, req)
      else return false
      return true
    }
    return overHttp({ intercept, revision })
  }

  test('is resumed from its last event', async () => {
    const { server, call } = await polling((res, message, { headers }) =>
      events(res).end(`data: ${answer(message, { from: headers['last-event-id'] })}\n\n`),
    )
    expect(await call('echo')).toMatchObject({ value: { from: 'first' } })
    expect(count(server, 'tools/call')).toBe(1)
  })

  test.each([
    ['resuming gets 404', (res) => res.writeHead(404).end()],
    ['resuming gets 401', (res) => res.writeHead(401).end()],
    [
      'the revision has no resuming',
      (res, call) => events(res).end(`data: ${answer(call, {})}\n\n`),
      MODERN,
    ],
  ])('leaves the Outcome unknown when %s', async (_when, resume, revision) => {
    const { server, call } = await polling(resume, revision)
    expect(await call('echo')).toMatchObject({ kind: 'lost', reason: 'connection_lost' })
    expect(count(server, 'tools/call')).toBe(1)
  })

  /** Lets each wait between two polls pass, until the Call has ended. */
  async function polled({ call, clock }) {
    let delivery
    void call('echo', {}, { idleMs: 10 * MINUTE }).then((ended) => (delivery = ended))
    const nextPoll = () => clock.pending().find((ms) => ms <= 5000)
    for (;;) {
      await expect.poll(() => delivery ?? nextPoll(), { interval: 1 }).toBeDefined()
      if (delivery) return delivery
      await clock.advance(nextPoll())
    }
  }

  test.each([
    ['empty polls', (res) => events(res).end()],
    ['polls that only name an interval', (res) => events(res).end('retry: 500\n\n')],
    ...[503, 429, 409].map((status) => [status, (res) => res.writeHead(status).end()]),
  ])('is still resumed after ten times %s', async (_what, stall) => {
    let polls = 0
    const link = await polling((res, message) =>
      ++polls <= 10 ? stall(res) : events(res).end(`data: ${answer(message, { polls })}\n\n`),
    )
    expect(await polled(link)).toMatchObject({ value: { polls: 11 } })
    expect(count(link.server, 'tools/call')).toBe(1)
  })

  test.each([
    ['never brings anything', 'timeout', 'no answer', (res) => events(res).end()],
    ['always gets 503', 'connection_lost', '503', (res) => res.writeHead(503).end()],
    ['is always cut off', 'connection_lost', 'closed', (res) => res.destroy()],
  ])(
    'leaves the Outcome unknown in the end when resuming %s',
    async (_when, reason, said, resume) => {
      const link = await polling(resume)
      expect(await polled(link)).toEqual({
        kind: 'lost',
        reason,
        detail: expect.stringContaining(said),
      })
      expect(count(link.server, 'tools/call')).toBe(1)
      expect(count(link.server, 'GET')).toBeLessThan(150)
    },
  )
})

test('a server’s ping is answered, and any other request of its is declined', async () => {
  const ask = (id, method) => `data: ${JSON.stringify({ jsonrpc: '2.0', id, method })}\n\n`
  const { server, start } = await overHttp(
    on('tools/call', (res) => void events(res).write(ask('p', 'ping') + ask('r', 'roots/list'))),
  )
  start('echo')
  await server.waitForRequest('POST', 2)
  expect(server.requests.map(({ message }) => message)).toEqual(
    expect.arrayContaining([
      { jsonrpc: '2.0', id: 'p', result: {} },
      { jsonrpc: '2.0', id: 'r', error: { code: -32601, message: 'Method not found' } },
    ]),
  )
})

describe.each([LEGACY, MODERN])('list_changed in %s', (revision) => {
  const stream = revision === MODERN ? 'subscriptions/listen' : 'GET'

  test('arrives over stdio', async () => {
    const { call, stale } = overStdio({ revision }, { listens: true })
    await call('announce')
    expect(await stale.waitFor()).toBe(true)
  })

  test('arrives over HTTP, also after its stream broke', async () => {
    const { server, upstream, stale, clock } = await overHttp(
      { revision, ...on(stream, (res) => void events(res).end()) },
      { listens: true },
    )
    await upstream.list()
    await expect.poll(clock.pending).toEqual([1000])
    server.intercept(undefined)
    await clock.advance(1000)
    await server.waitForRequest(stream, 2)
    server.announceChange()
    expect(await stale.waitFor()).toBe(true)
  })

  test('opens no stream when nobody listens', async () => {
    const { server, upstream, call } = await overHttp({ revision })
    await upstream.list()
    await call('echo')
    expect(count(server, stream)).toBe(0)
  })
})

test('list_changed during every listing sets off no loop of Checks', async () => {
  const changed = 'data: {"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n\n'
  const server = await serve(
    on('tools/list', (res, message) =>
      events(res).end(`${changed}data: ${answer(message, { tools: [] })}\n\n`),
    ),
  )
  const { invoke, clock } = testEngine()
  await invoke('sources.add', { name: 'a', target: { type: 'http', url: server.url } })
  for (let second = 0; second < 120; second++) {
    await clock.advance(1000)
    await expect
      .poll(() => invoke('sources.get', { source: 'a' }), { interval: 1 })
      .toMatchObject({ checking: false })
  }
  expect(count(server, 'tools/list')).toBeGreaterThan(1)
  expect(count(server, 'tools/list')).toBeLessThan(7)
})

describe('the handshake', () => {
  test('prefers 2026-07-28, whatever an earlier Check found', async () => {
    const { upstream } = await overHttp({ revision: [MODERN, LEGACY] }, { knownRevision: LEGACY })
    expect(await upstream.list()).toMatchObject({
      protocolVersion: MODERN,
      server: { name: 'test-server', version: '1.0.0', has_prompts: false, has_resources: false },
    })
  })

  test.each([
    ['400', (res) => res.writeHead(400).end()],
    ...[401, 403, 407, 500, 502, 503].map((status) => [
      status,
      (res) => res.writeHead(status).end(),
    ]),
    ['202', (res) => res.writeHead(202).end()],
    ['an empty result', (res, message) => json(res, answer(message, {}))],
    ['a reset', (res) => res.destroy()],
  ])('falls back to initialize when the probe gets %s', async (_what, respond) => {
    const { upstream } = await overHttp(on('server/discover', respond))
    expect((await upstream.list()).protocolVersion).toBe(LEGACY)
  })

  test('falls back to initialize when the probe gets nothing for 3 s', async () => {
    const { server, upstream, clock } = await overHttp(on('server/discover', () => {}))
    const listing = upstream.list()
    await server.waitForRequest('server/discover')
    await clock.advance(3000)
    expect((await listing).protocolVersion).toBe(LEGACY)
  })

  test('does not take a 429 for an old server', async () => {
    const { server, failure } = await overHttp(
      on('server/discover', (res) => res.writeHead(429).end()),
    )
    expect(await failure()).toMatchObject({
      stage: 'http',
      message: expect.stringContaining('429'),
    })
    expect(count(server, 'initialize')).toBe(0)
  })

  test('does not push a modern server into the legacy era over a passing 503', async () => {
    const { server, failure } = await overHttp(
      { revision: [MODERN, LEGACY], ...on('server/discover', (res) => res.writeHead(503).end()) },
      { knownRevision: MODERN },
    )
    expect((await failure()).message).toContain('503')
    expect(count(server, 'initialize')).toBe(0)
  })

  test('blames the token when a modern server refuses it and has no initialize', async () => {
    const refusing = on('server/discover', (res) => res.writeHead(401).end())
    const { failure } = await overHttp({ revision: MODERN, ...refusing })
    expect(await failure()).toMatchObject({ stage: 'auth' })
  })

  test('names what initialize got when both ways are refused', async () => {
    const { failure } = await overHttp({
      intercept: (message, _req, res) =>
        Boolean(res.writeHead(message?.method === 'initialize' ? 500 : 401).end()),
    })
    expect(await failure()).toMatchObject({
      stage: 'http',
      message: expect.stringContaining('500'),
    })
  })

  /** An OAuth Connection whose token is `first` until it is renewed to "good". */
  async function signedIn(serverOptions, first) {
    const tokens = [first]
    const bearer = { token: () => tokens.at(-1), renew: async () => (tokens.push('good'), 'good') }
    const options = { target: { auth: { mode: 'oauth' } }, oauth: async () => bearer }
    return { tokens, ...(await overHttp({ token: 'good', ...serverOptions }, options)) }
  }

  test('spends no OAuth refresh on a 401 that is only about server/discover', async () => {
    const refusing = on('server/discover', (res) => res.writeHead(401).end())
    const { upstream, tokens } = await signedIn(refusing, 'good')
    expect((await upstream.list()).protocolVersion).toBe(LEGACY)
    expect(tokens).toEqual(['good'])
  })

  test.each([[[MODERN]], [[MODERN, LEGACY]]])(
    'renews a stale OAuth token once, and stays modern with a server of %j',
    async (revision) => {
      const { upstream, tokens } = await signedIn({ revision }, 'stale')
      expect((await upstream.list()).protocolVersion).toBe(MODERN)
      expect(tokens).toEqual(['stale', 'good'])
    },
  )

  test.each(['2024-01-01', '2099-01-01'])('names the unknown revision %s', async (revision) => {
    const { failure } = await overHttp({ revision }, { contract: 'extended' })
    expect(await failure()).toEqual({
      stage: 'protocol',
      message: expect.stringContaining(revision),
      next_step: expect.stringContaining(MODERN),
    })
  })

  test.each([
    ['MCP 2025-03-26', { revision: '2025-03-26' }],
    ['MCP 2024-11-05', { revision: '2024-11-05' }],
    ['HTTP+SSE', { sseTransport: true }],
  ])('under strict refuses %s, which extended accepts', async (what, options) => {
    const { server, failure, call, settings } = await overHttp(options)
    expect(await failure()).toMatchObject({
      stage: 'protocol',
      message: expect.stringContaining(what),
      fix: { action: 'use_extended' },
    })
    settings.contract = 'extended'
    expect((await call('echo')).kind).toBe('result')
    settings.contract = 'strict'
    expect(await call('echo')).toMatchObject({ kind: 'unsent', reason: 'not_sent' })
    expect(server.calls).toHaveLength(1)
  })
})
