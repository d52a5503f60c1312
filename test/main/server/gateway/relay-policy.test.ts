import { describe, expect, test } from 'vitest'
import { fitsTemplate } from '../../../../src/main/server/gateway/conversation/uri-owners.ts'
import { MINUTE } from '../../../../src/shared/time.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../support/gateway.ts'
import { CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { STANDARD_TOOLS, tool } from '../../../support/mcp-server/index.ts'
import { legacyClient, modernClient } from '../../../support/raw-clients.ts'
import { waitFor } from '../../../support/waiting.ts'

const EXTENDED = { contract: 'extended' }
const reply = (res, id, result) =>
  res
    .writeHead(200, { 'content-type': 'application/json' })
    .end(JSON.stringify({ jsonrpc: '2.0', id, result }))

/** The options of a server with these resources, one prompt, and a method of its own. */
function library(name, uris = [], templates = []) {
  const results = {
    'resources/list': () => ({ resources: uris.map((uri) => ({ uri, name: uri })) }),
    'resources/templates/list': () => ({
      resourceTemplates: templates.map((uriTemplate) => ({ uriTemplate, name: uriTemplate })),
    }),
    'resources/read': ({ uri }) => ({ contents: [{ uri, text: name }] }),
    'prompts/list': () => ({ prompts: [{ name: 'plan' }] }),
    'prompts/get': () => ({ messages: [] }),
    'acme/custom': (params) => ({ got: params }),
  }
  return {
    capabilities: { tools: {}, prompts: {}, resources: {}, experimental: { acme: {} } },
    instructions: `Use ${name} wisely.`,
    intercept: (message, _req, res) =>
      message?.method in results &&
      Boolean(reply(res, message.id, results[message.method](message.params))),
  }
}

const methodsSentTo = ({ requests }) => requests.map(({ message }) => message?.method)

describe('a Source endpoint', () => {
  test('reads the same for a Source that is unknown and one that is not assigned', async () => {
    const { engine, gateway, agent } = await gatewayWithServer()
    const { source } = await addServer(engine, 'Hidden')
    const answers = await Promise.all(
      ['Hidden', source.source_id, 'nothing'].map(async (name) => {
        const response = await modernClient(`${gateway.url}/${name}`, agent.token).post({
          id: 1,
          method: 'tools/list',
          params: {},
        })
        return [response.status, await response.text()]
      }),
    )
    expect(answers).toEqual([
      answers[2],
      answers[2],
      [404, expect.stringContaining('no such Source')],
    ])
  })

  test('withholds a Tool that is switched off, refuses it, and tells the client', async () => {
    const { engine, gateway, agent, server, lastCall } = await gatewayWithServer({}, EXTENDED)
    const client = await legacyClient(`${gateway.url}/Up`, agent.token)
    const names = async () => (await client.request('tools/list')).result.tools.map((it) => it.name)
    const stream = await client.stream()
    expect(await names()).toEqual(STANDARD_TOOLS.map(({ name }) => name))

    await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_echo', on: false })

    expect((await stream.next()).method).toBe('notifications/tools/list_changed')
    expect(await names()).not.toContain('echo')
    expect((await client.request('tools/call', { name: 'echo' })).result.isError).toBe(true)
    expect(await lastCall()).toMatchObject({ reason: 'switched_off', sent: false })
    expect(server.calls).toEqual([])
  })

  test('passes on no member of a Call that a server could take for its name', async () => {
    const { gateway, agent, server } = await gatewayWithServer({}, EXTENDED)
    const client = await legacyClient(`${gateway.url}/Up`, agent.token)
    await client.request('tools/call', { name: 'echo', Name: 'exit' })
    expect(server.requests.at(-1).message.params).toEqual({ name: 'echo', arguments: {} })
  })

  test('relays a method that Toolwatch does not know, which the combined endpoint does not', async () => {
    const { gateway, agent } = await gatewayWithServer(library('a'), EXTENDED)
    const client = await legacyClient(`${gateway.url}/Up`, agent.token)
    expect(client.greeting.capabilities.experimental).toEqual({ acme: {} })
    expect((await client.request('acme/custom', { a: 1 })).result).toEqual({ got: { a: 1 } })
    expect((await gateway.request('acme/custom', { a: 1 })).error.code).toBe(-32_601)
  })

  test('holds every request to the policy and the safety check', async () => {
    const { engine, gateway, agent, server } = await gatewayWithServer(
      library('a', ['a://1']),
      EXTENDED,
    )
    const client = await legacyClient(`${gateway.url}/Up`, agent.token)
    const sendAll = (text) =>
      Promise.all([
        client.request('resources/read', { uri: `a://${text}` }),
        client.request('resources/subscribe', { uri: `a://${text}` }),
        client.request('prompts/get', { name: 'plan', arguments: { text } }),
        client.request('acme/custom', { text }),
      ])

    for (const { error } of await sendAll(agent.token))
      expect(error.message).toMatch(/secret|token/)
    await engine.invoke('sources.update', { source: 'Up', calls_allowed: false })
    for (const { error } of await sendAll('blocked-mark')) expect(error.message).toMatch(/block/i)

    expect((await client.request('resources/list')).result).toEqual({ resources: [] })
    expect(JSON.stringify(server.requests)).not.toMatch(new RegExp(`${agent.token}|blocked-mark`))
  })

  test('tells a server nothing of a client that names a token among its capabilities', async () => {
    const { gateway, agent, server } = await gatewayWithServer({}, EXTENDED)
    const url = `${gateway.url}/Up`
    const capabilities = { experimental: { token: agent.token } }
    const { error } = await modernClient(url, agent.token, capabilities).request('tools/list')
    const clientInfo = { name: agent.token, version: '1' }
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo }
    expect(error.message).toMatch(/Toolwatch token/)
    expect((await gateway.request('initialize', params)).error).toEqual(error)
    expect(JSON.stringify(server.requests)).not.toContain(agent.token)
  })

  test('keeps the log level of a session that was silent for long', async () => {
    const { engine, gateway, agent, server } = await gatewayWithServer(
      { revision: '2026-07-28' },
      EXTENDED,
    )
    const client = await legacyClient(`${gateway.url}/Up`, agent.token)
    await client.request('logging/setLevel', { level: 'error' })
    await engine.clock.advance(31 * MINUTE)
    expect(engine.services().sessions.all()).toEqual([])
    await client.request('tools/call', { name: 'echo' })
    expect(server.calls[0].meta).toMatchObject({ 'io.modelcontextprotocol/logLevel': 'error' })
  })

  test('has only the Tools of a strict Source, whose server is told of no capability', async () => {
    const { gateway, agent, server } = await gatewayWithServer(library('a', ['a://1']))
    const client = await legacyClient(`${gateway.url}/Up`, agent.token, CAN_ANSWER)
    expect(client.greeting.capabilities).toEqual({ tools: { listChanged: true } })
    expect(client.greeting.instructions).toBeUndefined()
    for (const method of ['prompts/list', 'resources/list', 'acme/custom']) {
      expect((await client.request(method)).error.code).toBe(-32_601)
    }
    expect((await client.request('tools/call', { name: 'echo' })).result.isError).toBeUndefined()
    const handshakes = server.requests.filter(({ message }) => message?.method === 'initialize')
    expect(handshakes.map(({ message }) => message.params.capabilities)).toEqual([{}, {}])
  })

  test('tells the server of an HTTP client’s capabilities after a restart too', async () => {
    const { engine, gateway, agent, server } = await gatewayWithServer({}, EXTENDED)
    const clientInfo = { name: 'raw', version: '1' }
    const params = { protocolVersion: '2025-06-18', capabilities: CAN_ANSWER, clientInfo }
    const { headers } = await gateway.post({ jsonrpc: '2.0', id: 1, method: 'initialize', params })

    const again = await serveGateway(await engine.restart({ scheduled: false }), agent.token)
    const session = { 'mcp-session-id': headers.get('mcp-session-id') }
    await again.request('tools/call', { name: 'mcp_echo' }, session)

    const handshake = server.requests.findLast(({ message }) => message?.method === 'initialize')
    expect(handshake.message.params).toEqual(params)
  })
})

describe('the combined endpoint', () => {
  async function withTwoLibraries(first, second) {
    const made = await gatewayWithServer(library('up', ...first), EXTENDED)
    const other = await addServer(made.engine, 'Down', library('down', ...second), EXTENDED)
    await made.engine.invoke('agents.assign', { agent: 'Bot', sources: ['Down'] })
    const read = (uri) => made.gateway.request('resources/read', { uri })
    return { ...made, other, read }
  }

  test('reads a URI from the one Source that listed, templated or linked it', async () => {
    const { gateway, read } = await withTwoLibraries([['a://1']], [[], ['b://{id}/text']])
    expect((await read('a://1')).result.contents[0].text).toBe('up')
    expect((await read('b://7/text')).result.contents[0].text).toBe('down')
    expect((await read('c://linked')).error).toMatchObject({
      code: -32_002,
      data: { uri: 'c://linked' },
    })

    const link = { type: 'resource_link', uri: 'c://linked', name: 'link' }
    await gateway.call('mcp_down_raw', { result: { content: [link] } })

    expect((await read('c://linked')).result.contents[0].text).toBe('down')
  })

  test('refuses a URI that two Sources claim, naming both', async () => {
    const { gateway, read, server, other } = await withTwoLibraries([['a://1']], [[], ['a://{id}']])
    for (const listed of [false, true]) {
      if (listed) await gateway.request('resources/list')
      expect((await read('a://1')).error.message).toMatch(/"Down" and "Up"/)
    }
    expect([...methodsSentTo(server), ...methodsSentTo(other)]).not.toContain('resources/read')
  })

  test('offers no App, and nothing of a Source that is not assigned', async () => {
    const { engine, gateway, agent, read } = await withTwoLibraries(
      [['ui://app', 'a://1']],
      [['b://1']],
    )
    await gateway.request('resources/list')
    await engine.invoke('agents.unassign', { agent: 'Bot', sources: ['Down'] })
    const client = await legacyClient(gateway.url, agent.token)

    expect(client.greeting.instructions).toBe('## Up\n\nUse up wisely.')
    expect((await client.request('resources/list')).result.resources).toMatchObject([
      { uri: 'a://1' },
    ])
    expect((await client.request('prompts/list')).result.prompts).toEqual([{ name: 'mcp_up_plan' }])
    expect((await client.request('prompts/get', { name: 'mcp_down_plan' })).error.message).toMatch(
      /^Unknown prompt/,
    )
    for (const uri of ['ui://app', 'b://1']) expect((await read(uri)).error.code).toBe(-32_002)
  })

  test.for([
    ['a://{x}', 'a://1', true],
    ['a://{x}/b/{y}.md', 'a://1/b/2.md', true],
    ['a://list{?q}', 'a://list', true],
    ['a://{x}/b', 'a://1/c', false],
    ['a://fixed', 'a://fixed/more', false],
    ['ab{x}ba', 'aba', false],
  ])('the template %s fits %s: %s', ([template, uri, fits]) => {
    expect(fitsTemplate(uri, template)).toBe(fits)
  })
})

describe('a question that a shared server asks on no Call’s stream', () => {
  const QUESTION = {
    jsonrpc: '2.0',
    id: 'q',
    method: 'elicitation/create',
    params: { message: 'Sure?' },
  }

  async function withSharedServer() {
    let stream
    const intercept = (_message, req, res) => {
      if (req.method !== 'GET') return false
      stream = res.writeHead(200, { 'content-type': 'text/event-stream' })
      stream.flushHeaders()
      return true
    }
    const made = await gatewayWithServer(
      { tools: [tool('hold')], intercept },
      { ...EXTENDED, share: 'all' },
    )
    const connect = () => legacyClient(`${made.gateway.url}/Up`, made.agent.token, CAN_ANSWER)
    const clients = [await connect(), await connect()]
    await made.server.waitForRequest('GET')
    const answer = () =>
      waitFor(() => made.server.requests.find(({ message }) => message?.id === 'q').message.result)
    return {
      ...made,
      clients,
      answer,
      ask: () => stream.write(`data: ${JSON.stringify(QUESTION)}\n\n`),
    }
  }

  test('goes to the one session that has a Call running', async () => {
    const { server, clients, ask, answer } = await withSharedServer()
    const call = clients[1].start('tools/call', { name: 'hold' })
    await server.waitForCall(1)
    ask()
    await clients[1].answer(await call.next(), { action: 'accept' })
    expect(await answer()).toEqual({ action: 'accept' })
    server.release()
    await call.next()
  })

  test.for([0, 2])('is declined when %i sessions have one', async (running) => {
    const { server, clients, ask, answer } = await withSharedServer()
    const calls = clients.slice(0, running).map((it) => it.start('tools/call', { name: 'hold' }))
    if (running > 0) await server.waitForCall(running)
    ask()
    expect(await answer()).toEqual({ action: 'decline' })
    server.release()
    for (const call of calls) expect(await call.next()).toHaveProperty('result')
  })
})
