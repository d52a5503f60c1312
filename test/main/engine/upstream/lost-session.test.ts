import { describe, expect, test } from 'vitest'
import { sentenceFor } from '../../../../src/main/engine/live/calls/answer.ts'
import { testEngine } from '../../../support/engine.ts'
import { count, json, on, overHttp, serve, textOf } from './support.ts'

const error = (id, message, code = -32000) =>
  JSON.stringify({ jsonrpc: '2.0', id, error: { code, message } })
const plain = (status, text) => (res) => res.writeHead(status).end(text)

/** From now on, `refuse` answers whatever carries the id of the session that is open. */
function dropSession(server, refuse) {
  const dropped = server.requests.at(-1).headers['mcp-session-id']
  server.intercept((message, req, res) => {
    if (req.headers['mcp-session-id'] !== dropped) return false
    refuse(res, message ?? {})
    return true
  })
}

describe.each([
  ['400 in plain text', plain(400, 'Bad Request: No valid session ID provided')],
  ['400 to this request', (res, { id }) => json(res, error(id, 'No valid session ID'), {}, 400)],
  ['400 without the word', (res) => json(res, error(null, 'Server not initialized'), {}, 400)],
  ['an empty 400', plain(400, '')],
  ['401', plain(401, 'Unauthorized: Session not found')],
  ['410', plain(410, 'Sitzung abgelaufen')],
])('a session that the server dropped with %s', (_how, refuse) => {
  test('is renewed once, and the refused Calls may be made again', async () => {
    const { server, upstream, call } = await overHttp({ sessions: true })
    await upstream.list()
    dropSession(server, refuse)
    const refused = await Promise.all([call('echo'), call('echo')])
    expect(refused).toMatchObject([{ sessionRenewed: true }, { sessionRenewed: true }])
    expect(textOf(await call('echo'))).toBe('{}')
    expect([count(server, 'tools/call'), count(server, 'initialize')]).toEqual([3, 2])
  })

  test('does not fail a Check', async () => {
    const { server, names } = await overHttp({ sessions: true })
    await names()
    dropSession(server, refuse)
    expect(await names()).toContain('echo')
  })
})

test.each([
  ['a 500', plain(500, 'TypeError')],
  [
    'an error with 200',
    (res, { id, method }) =>
      json(res, error(id, `method "${method}" is invalid during session initialization`, 0)),
  ],
  [
    'a 400 in other words than the trial gets',
    (res, { id, method }) =>
      json(res, error(id, method === 'tools/call' ? 'Charged' : 'No session'), {}, 400),
  ],
  [
    'an error that may have cut its work short',
    (res, { id, method }) =>
      json(res, error(id, method === 'tools/call' ? 'Session closed' : 'Unknown session')),
  ],
])('after %s the session is renewed, but the Call is not called safe', async (_what, refuse) => {
  const { server, upstream, call } = await overHttp({ sessions: true })
  await upstream.list()
  dropSession(server, refuse)
  expect(await call('echo')).not.toHaveProperty('sessionRenewed')
  expect((await call('echo')).kind).toBe('result')
})

test.each([
  ['a 403', plain(403, 'Not for you')],
  ['a 400 that names a session', plain(400, 'Charged, but the checkout session is still open')],
  ['a 404 that answers it', (res, { id }) => json(res, error(id, 'No such order'), {}, 404)],
  [
    'a 404 that answers it with the id as text',
    (res, { id }) => json(res, error(String(id), 'No such order'), {}, 404),
  ],
  ['an error about a session', (res, { id }) => json(res, error(id, 'session_id is required'))],
])('%s for one Call costs no session that still works', async (_what, refuse) => {
  const { server, call } = await overHttp({ sessions: true, ...on('tools/call', refuse) })
  expect(await call('echo')).not.toHaveProperty('sessionRenewed')
  expect([count(server, 'initialize'), count(server, 'tools/call')]).toEqual([1, 1])
})

test('a token that is refused after every handshake is not called a lost session', async () => {
  const { server, upstream, call } = await overHttp({ sessions: true })
  await upstream.list()
  server.intercept(
    (message, _req, res) => message?.method?.startsWith('tools/') && !!res.writeHead(401).end(),
  )
  expect(await call('echo')).toEqual({ kind: 'refused', detail: expect.stringContaining('401') })
})

test('when no new session opens either, the failure says why', async () => {
  const { server, upstream, call } = await overHttp({ sessions: true })
  await upstream.list()
  dropSession(server, plain(400, ''))
  server.setToken('rotated')
  expect(await call('echo')).toEqual({
    kind: 'refused',
    detail: expect.stringMatching(/400.*\n.*401/),
  })
})

test('Agents are told that calling again is safe, and no pause stops them', async () => {
  const server = await serve({ sessions: true })
  const { invoke } = testEngine({ scheduled: false })
  await invoke('sources.add', { name: 'a', target: { type: 'http', url: server.url } })
  const call = () => invoke('calls.run', { source: 'a', tool: 'echo' })
  dropSession(server, plain(400, ''))
  for (const refused of await Promise.all([call(), call(), call(), call()])) {
    expect(refused).toMatchObject({ outcome: 'failed', reason: 'refused' })
    expect(sentenceFor(refused)).toMatch(/did not run.*it is safe to call again\.$/)
  }
  expect(await call()).toMatchObject({ outcome: 'succeeded' })
  expect(server.calls).toHaveLength(1)
})
