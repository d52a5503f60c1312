import { pathToFileURL } from 'node:url'
import { describe, expect, onTestFinished, test } from 'vitest'
import { LIMITS } from '../../../../../src/shared/limits.ts'
import { startPeer } from '../../../../relay/support/peer.ts'
import { FORM, LIST_ROOTS, questionsOf, SAMPLE } from '../../../../relay/support/questions.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { addServer } from '../../../../support/gateway.ts'
import { startHttpServer } from '../../../../support/mcp-server/index.ts'
import { playgroundOf, textOf } from './playground.ts'

async function withPeer(era, transport = 'http', options = {}) {
  const peer = await startPeer('up', era, transport)
  onTestFinished(peer.close)
  const engine = testEngine()
  await engine.invoke('sources.add', {
    name: 'Up',
    target: peer.target,
    contract: 'extended',
    ...options,
  })
  return { engine, peer, ...playgroundOf(engine) }
}

const said = (call) => JSON.parse(textOf(call))
const rounds = (...exchanges) => ({ rounds: exchanges.map((it) => questionsOf([it])) })

describe.each([
  ['legacy', 'stdio'],
  ['legacy', 'http'],
  ['modern', 'stdio'],
  ['modern', 'http'],
])('with a %s server over %s', (era, transport) => {
  test('it lists, reads, completes, subscribes and hears logs', async () => {
    const { engine, peer, up, state, call, list, read } = await withPeer(era, transport)
    expect((await state()).greeting).toBeNull()
    expect(await list('prompts')).toMatchObject([{ name: 'trip' }])
    expect(await list('templates')).toMatchObject([{ name: 'note' }])
    const { greeting, lists_revision } = await state()
    expect(greeting.instructions).toBe('Use up with care.')
    expect(JSON.parse(greeting.server_info_json)).toMatchObject(peer.info)

    const prompt = await read('prompts/get', { name: 'trip', arguments: { city: 'Bern' } })
    expect(prompt.result_json).toContain('Bern')
    expect(await engine.invoke('calls.get', { id: prompt.id })).toMatchObject({
      agent_name: 'Playground',
      outcome: 'succeeded',
    })
    const uri = peer.uri('first')
    const missing = await read('resources/read', { uri: peer.uri('notes/missing') })
    expect(missing).toMatchObject({ outcome: 'failed', result_json: null })
    expect(JSON.parse(missing.error_json).data).toEqual({ uri: peer.uri('notes/missing') })
    const params = {
      ref: { type: 'ref/prompt', name: 'trip' },
      argument: { name: 'c', value: 'B' },
    }
    expect(await up('playground.complete', { params_json: JSON.stringify(params) })).toEqual({
      values: ['up', 'trip', 'B'],
      has_more: true,
    })

    await up('playground.subscribe', { uri, on: true })
    await up('playground.restart')
    const restarted = await state()
    expect(restarted.lists_revision).toBeGreaterThan(lists_revision)
    await expect
      .poll(async () => {
        await peer.add('resources', 'third')
        return (await state()).lists_revision
      })
      .toBeGreaterThan(restarted.lists_revision)
    // That was heard, so the new session's stream is open.
    await peer.update('first')
    await expect.poll(state).toMatchObject({ subscriptions: [{ uri, updates: 1 }] })
    expect((await up('playground.subscribe', { uri, on: false })).subscriptions).toEqual([])

    await call('log', {}, { run_id: 'all' })
    await up('playground.setClient', { log_level: 'error' })
    await call('log', {}, { run_id: 'few' })
    const { logs } = await state()
    expect(logs.map((it) => `${it.run_id} ${it.level}`)).toEqual([
      ...['debug', 'info', 'warning', 'error'].map((level) => `all ${level}`),
      'few error',
    ])
    expect(logs[0]).toMatchObject({ logger: 'relay', data_json: '{"at":"debug"}' })
  })

  test('any other request is sent as written, but none that needs admission or a record', async () => {
    const { engine, up } = await withPeer(era, transport)
    const send = (request) => up('playground.send', { request_json: JSON.stringify(request) })
    const listed = await send({ jsonrpc: '2.0', id: 7, method: 'prompts/list' })
    expect(JSON.parse(listed.result_json).prompts).toMatchObject([{ name: 'trip' }])
    const unknown = await send({ method: 'acme/nothing', params: { a: 1 } })
    expect(JSON.parse(unknown.error_json).code).toBe(-32601)
    const { token } = await engine.invoke('agents.add', { name: 'Bot' })
    expect(await send({ method: 'acme/nothing', params: { token } })).toMatchObject({
      outcome: 'safety_blocked',
    })
    for (const [request, cause] of [
      [{ method: 'tools/call', params: { name: 'whoami' } }, 'Choose the Tool'],
      [{ method: 'initialize' }, 'under Client'],
      [{ method: 'notifications/cancelled' }, 'is a notification'],
      [{ method: 'a\r\nb' }, 'needs a "method"'],
      [{ method: 'ping', params: [] }, 'must be a JSON object'],
    ]) {
      await expect(send(request)).rejects.toThrow(cause)
    }
    expect((await engine.invoke('calls.list')).calls).toEqual([])
  })

  test('questions take the given answers, then the user’s, and else are cancelled', async () => {
    const { engine, peer, up, state, call, read, question, answer } = await withPeer(era, transport)
    const folder = scratchFolder()
    await up('playground.setClient', { roots: [folder] })
    const answers_json = [JSON.stringify(FORM.answer)]
    expect(said(await call('ask', rounds(LIST_ROOTS, FORM, FORM), { answers_json }))).toMatchObject(
      [{ roots: [{ uri: pathToFileURL(folder).href }] }, FORM.answer, { action: 'cancel' }],
    )

    const asking = call('ask', rounds(FORM, SAMPLE, FORM), { answers_json, ask: true, run_id: 'r' })
    const sample = await question()
    expect(sample).toMatchObject({ run_id: 'r', method: 'sampling/createMessage' })
    const { token } = await engine.invoke('agents.add', { name: 'Bot' })
    await expect(answer(sample, { token })).rejects.toThrow('holds a secret')
    await expect(answer(sample, [])).rejects.toThrow('must be a JSON object')
    await answer(sample, SAMPLE.answer)
    await expect(answer(sample, null)).rejects.toMatchObject({ code: 'not_found' })
    await answer(await question(), null)
    expect(said(await asking)).toMatchObject([FORM.answer, SAMPLE.answer, { action: 'decline' }])

    peer.guard = rounds(FORM).rounds
    const reading = read('resources/read', { uri: peer.uri('guarded') }, { ask: true, run_id: 'g' })
    await question()
    await engine.invoke('calls.cancel', { run_id: 'g' })
    expect((await reading).outcome).toBe(era === 'legacy' ? 'outcome_unknown' : 'other')
    expect((await state()).questions).toEqual([])
  })

  test('an MCP task is shown while it runs, and can be cancelled', async () => {
    const { engine, peer, state, call } = await withPeer(era, transport)
    const running = call('job', { ending: 'never' }, { run_id: 'job' })
    await expect.poll(state).toMatchObject({ mcp_tasks: [{ run_id: 'job', status: 'working' }] })
    await engine.invoke('calls.cancel', { run_id: 'job' })
    expect(await running).toMatchObject({ outcome: 'outcome_unknown', reason: 'cancelled' })
    await expect.poll(() => peer.events).toContain('cancelled')
    expect((await state()).mcp_tasks).toEqual([])
  })
})

test('the chosen client is what the server is told, also after a restart of the engine', async () => {
  const { engine, up, call, state } = await withPeer('both')
  expect(said(await call('whoami'))).toMatchObject({
    era: 'modern',
    capabilities: { sampling: {}, extensions: { 'io.modelcontextprotocol/ui': {} } },
  })
  const { client } = await up('playground.setClient', { preset: 'codex' })
  expect(client).toMatchObject({ preset: 'codex', revision: '2025-06-18' })
  const codex = { era: 'legacy', info: { name: 'codex-mcp-client' } }
  expect(said(await call('whoami'))).toMatchObject(codex)
  expect(await state()).toMatchObject({ greeting: { revision: '2025-06-18' }, restarts: 1 })
  expect(await call('ask', rounds(SAMPLE), { ask: true })).toMatchObject({ outcome: 'failed' })

  const next = playgroundOf(await engine.restart())
  expect(said(await next.call('whoami'))).toMatchObject(codex)
  const own = await next.up('playground.setClient', { capabilities_json: '{"roots":{}}' })
  expect(own.client.preset).toBeNull()
  expect(said(await next.call('whoami')).capabilities).toEqual({ roots: {} })
  await next.up('playground.setClient', { preset: null })
  expect(said(await next.call('whoami')).era).toBe('modern')
})

test('a Connection that takes a deleted one’s name is not given its roots', async () => {
  const { engine, peer, up, state } = await withPeer('both')
  await up('playground.setClient', { roots: [import.meta.dirname] })
  await up('sources.remove')
  await engine.invoke('sources.add', { name: 'Up', target: peer.target, contract: 'extended' })
  expect((await state()).client.roots).toEqual([])
})

test('a server that never answers a log level is still called', async () => {
  const engine = testEngine()
  const intercept = (message) => message?.method === 'logging/setLevel'
  const options = { revision: '2025-11-25', capabilities: { tools: {}, logging: {} }, intercept }
  const server = await addServer(engine, 'Up', options, { contract: 'extended' })
  const { up, call } = playgroundOf(engine)
  await call('echo')
  await up('playground.setClient', { log_level: 'error' })
  await server.waitForRequest('logging/setLevel', 2)
  expect(await call('echo')).toMatchObject({ outcome: 'succeeded' })
})

test('a revision never falls back, and a bad choice changes nothing', async () => {
  const { up, call, list, state } = await withPeer('legacy')
  const { client } = await up('playground.setClient', { revision: '2026-07-28' })
  await expect(list('tools')).rejects.toThrow('2026-07-28')
  expect(await call('whoami')).toMatchObject({ outcome: 'failed', sent: false })
  expect((await up('playground.restart')).failure).toContain('2026-07-28')
  expect(await up('sources.get')).toMatchObject({ failing_since: null })
  for (const [change, cause] of [
    [{ revision: '2020-01-01' }, 'does not speak'],
    [{ preset: 'nobody' }, 'no preset'],
    [{ capabilities_json: '{' }, 'not valid JSON'],
    [{ roots: ['src'] }, 'full path'],
    [{ log_level: 'loud' }, 'not a log level'],
  ]) {
    await expect(up('playground.setClient', change)).rejects.toThrow(cause)
  }
  expect((await state()).client).toEqual(client)
})

test('a question that nobody answers is cancelled in the end', async () => {
  const { engine, call, question } = await withPeer('legacy')
  const asking = call('ask', rounds(FORM), { ask: true })
  await question()
  await engine.clock.advance(LIMITS.roundMs)
  expect(said(await asking)).toEqual([{ action: 'cancel' }])
})

test('over stdio a question outlives a run that only happened to carry it', async () => {
  const { engine, peer, call, question, answer } = await withPeer('legacy', 'stdio')
  const bystander = call('wait', {}, { ask: true, run_id: 'bystander' })
  await expect.poll(() => peer.events).toContain('started')
  const asking = call('ask', rounds(FORM), { ask: true, run_id: 'asking' })
  expect(await question()).toMatchObject({ run_id: 'bystander', rival_run_ids: ['asking'] })
  await engine.invoke('calls.cancel', { run_id: 'bystander' })
  await bystander
  await answer(await question(), FORM.answer)
  expect(said(await asking)).toEqual([FORM.answer])
})

test('over stdio a prepared answer is not given to a question that another run may have caused', async () => {
  const { engine, peer, call, question, answer } = await withPeer('legacy', 'stdio')
  const answers_json = [JSON.stringify(FORM.answer)]
  const script = call('wait', {}, { answers_json, run_id: 'script' })
  await expect.poll(() => peer.events).toContain('started')
  expect(said(await call('ask', rounds(FORM)))).toEqual([{ action: 'cancel' }])

  const attended = call('ask', rounds(FORM), { ask: true, run_id: 'person' })
  expect(await question()).toMatchObject({ run_id: 'person', rival_run_ids: ['script'] })
  await answer(await question(), null)
  expect(said(await attended)).toEqual([{ action: 'decline' }])
  await engine.invoke('calls.cancel', { run_id: 'script' })
  await script
})

test('a server that asks for roots without end is given up', async () => {
  const { call } = await withPeer('modern')
  const endless = rounds(...Array(100).fill(LIST_ROOTS))
  expect(await call('ask', endless)).toMatchObject({ reason: 'not_continued' })
})

test('a server’s error is given whole, and what it says is masked and bounded', async () => {
  const { engine, peer, state, call, list, question, answer } = await withPeer('legacy')
  expect(JSON.parse((await call('refuse')).error_json)).toMatchObject({
    code: -31000,
    data: { retryAfter: 'midnight' },
  })
  const { token } = await engine.invoke('agents.add', { name: 'Bot' })
  await peer.add('resources', token)
  const eliciting = peer.caller.elicitInput({ ...FORM.question.params, message: token })
  for (let nth = 0; nth < 310; nth++) {
    await peer.caller.sendLoggingMessage({ level: 'info', data: { nth, token } })
  }
  await peer.caller.sendLoggingMessage({ level: 'error', data: token.repeat(1000) })
  await expect.poll(async () => (await state()).logs.at(-1)?.level).toBe('error')
  const shown = await state()
  expect(shown.logs).toHaveLength(300)
  expect(shown.logs.at(-1).data_json.length).toBeLessThan(9000)
  expect(shown.questions).toMatchObject([{ run_id: null }])
  expect(JSON.stringify([shown, await list('resources')])).not.toContain(token.slice(-12))
  await answer(await question(), FORM.answer)
  expect(await eliciting).toEqual(FORM.answer)
})

test('a strict Source keeps to Tools and says so, and the choice waits for the switch', async () => {
  const { up, state, call, list, read } = await withPeer('legacy')
  await up('playground.setClient', { preset: 'cursor' })
  await up('sources.update', { contract: 'strict' })
  expect(await state()).toMatchObject({ tools_only: true, client: { preset: null } })
  expect(await list('tools')).not.toEqual([])
  expect(said(await call('whoami')).capabilities).toEqual({})
  await expect(list('prompts')).rejects.toThrow('extended contract')
  await expect(read('prompts/get', { name: 'trip' })).rejects.toThrow('extended contract')
  await expect(up('playground.setClient', { preset: 'codex' })).rejects.toThrow('strict')
  await up('sources.update', { contract: 'extended' })
  expect(said(await call('whoami')).info.name).toBe('cursor-vscode')
})

test('a result is shown as the server sent it, though the contract refuses or mends it', async () => {
  const server = await startHttpServer()
  onTestFinished(server.close)
  const engine = testEngine()
  await engine.invoke('sources.add', { name: 'Up', target: { type: 'http', url: server.url } })
  const { up, call } = playgroundOf(engine)
  const image =
    '{"content":[{"type":"image","data":"AA==","mimeType":"image/png"}],"n":9007199254740993}'
  expect(await call('raw', { json: image })).toMatchObject({
    reason: 'unsupported_content',
    result_json: image,
  })
  await up('sources.update', { contract: 'extended' })
  const sloppy = '{"content":[],"structuredContent":null}'
  expect(await call('raw', { json: sloppy })).toMatchObject({
    outcome: 'succeeded',
    result_json: sloppy,
  })
})
