import { brotliCompressSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { MIB } from '../../../../../src/shared/limits.ts'
import { answer, connect, count, events, json, on, overHttp, serve } from '../support.ts'

const always = (respond) => ({ intercept: (_message, req, res) => respond(res, req) !== false })

describe('credentials', () => {
  test.each([
    [{ auth: { mode: 'bearer', token: 'abc' } }, { authorization: 'Bearer abc' }],
    [{ auth: { mode: 'bearer', token: 'Bearer abc' } }, { authorization: 'Bearer abc' }],
    [
      {
        auth: { mode: 'api_key', header: 'X-Key', key: 'k' },
        headers: { 'X-Team': 't', 'x-key': 'old' },
      },
      { 'x-key': 'k', 'x-team': 't' },
    ],
  ])('%j goes with every request', async (target, expected) => {
    const { server, upstream, call } = await overHttp({ sessions: true }, { target })
    await upstream.list()
    await call('echo')
    await upstream.close()
    expect(server.requests).toHaveLength(6)
    for (const { headers } of server.requests) {
      expect(headers).toMatchObject({ ...expected, 'accept-encoding': 'identity' })
    }
  })

  test('a URL’s user info becomes Basic auth, and its query is kept', async () => {
    const server = await serve()
    await connect({
      type: 'http',
      url: `${server.url.replace('//', '//me:p%40ss%@')}?key=1#part`,
    }).names()
    expect(server.requests[0]).toMatchObject({
      url: '/mcp?key=1',
      headers: { authorization: `Basic ${btoa('me:p@ss%')}` },
    })
  })

  test('a value that would break out of its header is refused, and not shown', async () => {
    const { server, failure } = await overHttp(
      {},
      { target: { headers: { 'x-a': 'one\r\nx-b: two' } } },
    )
    expect(await failure()).toMatchObject({
      stage: 'auth',
      message: expect.not.stringContaining('two'),
    })
    expect(server.requests).toEqual([])
  })

  test('a secret that the server echoes is masked before the text is cut', async () => {
    const { failure } = await overHttp(
      always((res) => res.writeHead(401).end(`${'x'.repeat(290)}hunter2-secret`)),
    )
    expect((await failure()).message).toMatch(/x\*\*\*$/)
  })
})

test.each([
  ['auth', '401 Unauthorized', (res) => res.writeHead(401).end()],
  ['auth', '403 Forbidden: No', (res) => res.writeHead(403).end('No')],
  ['http', '404 Not Found.', (res) => res.writeHead(404).end('<html>…</html>')],
  ['http', '500', (res) => res.writeHead(500).end()],
  ['http', 'not valid HTTP/1.1', (res) => res.socket.end('hello\r\n\r\n')],
  [
    'protocol',
    'a web page',
    (res) => res.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
  ],
  ['protocol', 'not JSON-RPC: {"ok":true}', (res) => json(res, '{"ok":true}')],
  ['connect', 'closed', (res) => res.destroy()],
])('a Check fails at %s and says "%s"', async (stage, said, respond) => {
  const { failure } = await overHttp(always(respond))
  expect(await failure()).toEqual({
    stage,
    message: expect.stringContaining(said),
    next_step: expect.any(String),
  })
})

test('a server that offers OAuth gets the fix of signing in', async () => {
  const challenge = { 'www-authenticate': 'Bearer resource_metadata="http://localhost/x"' }
  const { failure } = await overHttp(always((res) => res.writeHead(401, challenge).end()))
  expect(await failure()).toMatchObject({ stage: 'auth', fix: { action: 'sign_in' } })
})

describe('redirects', () => {
  const hops = (most, status = 307) =>
    always(
      (res, { url }) =>
        url.length < '/mcp'.length + most && res.writeHead(status, { location: `${url}/` }).end(),
    )

  test('under strict give the corrected URL', async () => {
    const { server, failure } = await overHttp(hops(1))
    const url = `${server.url}/`
    expect(await failure()).toEqual({
      stage: 'http',
      message: expect.stringContaining(url),
      next_step: expect.stringContaining('extended'),
      fix: { action: 'use_url', url },
    })
  })

  test.each([307, 308])('under extended three of %i are followed, and not four', async (status) => {
    const { server, call } = await overHttp(hops(3, status), { contract: 'extended' })
    expect((await call('echo')).kind).toBe('result')
    expect(server.calls).toHaveLength(1)
    server.intercept(hops(4, status).intercept)
    expect(await call('echo')).toMatchObject({ kind: 'refused' })
  })

  test('of every request do not cost a socket each', async () => {
    const sockets = new Set()
    const redirecting = always(
      (res, { url }) =>
        sockets.add(res.socket) &&
        url === '/mcp' &&
        res.writeHead(307, { location: '/mcp/', 'content-length': 0 }).end(),
    )
    const { server, call } = await overHttp(redirecting, { contract: 'extended' })
    for (let round = 0; round < 10; round++) await call('echo')
    expect(server.calls).toHaveLength(10)
    expect(sockets.size).toBeLessThan(5)
  })

  test('of another status are not followed', async () => {
    const { failure } = await overHttp(hops(1, 302), { contract: 'extended' })
    expect((await failure()).message).toContain('302')
  })

  test('never lead to another origin, or show a query', async () => {
    const other = await serve()
    const location = `${other.url}?key=abc`
    const { failure } = await overHttp(
      always((res) => res.writeHead(307, { location }).end()),
      { contract: 'extended' },
    )
    const failed = await failure()
    expect(failed.message).toContain(other.url)
    expect(JSON.stringify(failed)).not.toContain('abc')
    expect(other.requests).toEqual([])
  })
})

test.each([
  ['strict', undefined],
  ['extended', 'node=7'],
])('under %s the cookie sent back is %s', async (contract, cookie) => {
  const setting = on(
    'initialize',
    (res) => !res.setHeader('set-cookie', ['node=7; Path=/', 'other=1; Path=/else']),
  )
  const { server, call } = await overHttp(setting, { contract })
  await call('echo')
  expect(server.requests.slice(-2).map(({ headers }) => headers.cookie)).toEqual([cookie, cookie])
})

describe('compression', () => {
  const compressing = (method, encoding, compress, result) =>
    on(method, (res, message) =>
      json(res, compress(answer(message, result)), { 'content-encoding': encoding }),
    )

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
    ['zstd', zstdCompressSync],
  ])('with %s is named under strict and decoded under extended', async (encoding, compress) => {
    const { failure, names, settings } = await overHttp(
      compressing('tools/list', encoding, compress, { tools: [{ name: 'a' }] }),
    )
    expect(await failure()).toMatchObject({
      stage: 'http',
      message: expect.stringContaining(encoding),
      fix: { action: 'use_extended' },
    })
    settings.contract = 'extended'
    expect(await names()).toEqual(['a'])
  })

  test.each([
    ['strict', 'gzip', gzipSync, 1],
    ['extended', '16 MiB', gzipSync, 16 * MIB],
    ['extended', 'damaged', (text) => gzipSync(text).subarray(0, 20), 1],
  ])('under %s leaves a Call unknown over "%s"', async (contract, said, compress, size) => {
    const { server, call } = await overHttp(
      compressing('tools/call', 'gzip', compress, { text: 'x'.repeat(size) }),
      { contract },
    )
    expect(await call('echo')).toEqual({
      kind: 'lost',
      reason: 'invalid_response',
      detail: expect.stringContaining(said),
    })
    expect(count(server, 'tools/call')).toBe(1)
  })
})

test('an old server cannot have its messages posted to another origin', async () => {
  const other = await serve()
  const { failure } = await overHttp(
    always((res, { method }) =>
      method === 'GET'
        ? void events(res).write(`event: endpoint\ndata: ${other.url}\n\n`)
        : res.writeHead(405).end(),
    ),
    { contract: 'extended' },
  )
  expect((await failure()).message).toContain('another origin')
  expect(other.requests).toEqual([])
})

test('large arguments go whole and with their length, also when a lost session has them sent again', async () => {
  const { server, call } = await overHttp({ sessions: true })
  await call('echo')
  server.forgetSessions()
  const text = 'é'.repeat(MIB)
  expect((await call('echo', { text })).kind).toBe('result')
  const { headers, body } = server.requests.findLast(
    ({ message }) => message?.method === 'tools/call',
  )
  expect(Number(headers['content-length'])).toBe(Buffer.byteLength(body))
  expect(server.calls.map((ran) => ran.arguments.text === text)).toEqual([false, true])
})

test('large arguments that are refused before they are read still end as refused', async () => {
  const { server, call } = await overHttp()
  await call('echo')
  server.refuseUnread(413)
  expect(await call('echo', { text: 'x'.repeat(8 * MIB) })).toMatchObject({ kind: 'refused' })
})

test('a socket that the server closed as idle costs no Call', async () => {
  const sockets = new Set()
  const { server, call } = await overHttp(always((res) => !sockets.add(res.socket)))
  for (let round = 0; round < 20; round++) {
    expect((await call('echo')).kind).toBe('result')
    for (const socket of sockets) socket.destroy()
    await new Promise(setImmediate)
  }
  expect(server.calls).toHaveLength(20)
})
