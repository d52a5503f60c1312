import { once } from 'node:events'
import { createServer } from 'node:http'
import { fileURLToPath } from 'node:url'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer, ProtocolError } from '@modelcontextprotocol/server'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createJournal } from '../../../support/mcp-server/journal.ts'
import { connect, events, json, MODERN, on, overHttp, textOf } from './support.ts'

const EVERYTHING = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js'),
)
const BIG = '9007199254740993'

/** A listener that keeps what it is told, and answers with `answerOf`. */
function listening(answerOf = () => undefined) {
  const heard = createJournal()
  return {
    heard: heard.entries,
    first: (method) => heard.waitFor(1, (message) => message.method === method),
    onNotification: heard.add,
    onRequest(request, withdrawn) {
      heard.add({ ...request, withdrawn })
      return answerOf(request)
    },
  }
}

function asking({ upstream }) {
  return (method, params = {}, more = {}) =>
    upstream.request({ method, paramsJson: JSON.stringify(params), idleMs: 60_000, ...more })
}

test('server-everything, of the legacy era, asks its client and is asked anything', async () => {
  const answers = {
    'roots/list': { roots: [{ uri: 'file:///project' }] },
    'sampling/createMessage': {
      role: 'assistant',
      model: 'm',
      content: { type: 'text', text: 'Sampled' },
    },
  }
  const listener = listening(async ({ method }) => ({
    resultJson: JSON.stringify(answers[method], null, 1),
  }))
  const link = connect(
    { type: 'stdio', command: process.execPath, args: [EVERYTHING] },
    { listener, capabilities: { sampling: {}, roots: { listChanged: true } } },
  )
  const { upstream, call } = link
  expect(await upstream.notify('notifications/roots/list_changed')).toBe(false)
  expect(JSON.parse((await upstream.greet()).json)).toHaveProperty('instructions')
  await listener.first('roots/list')
  expect((await listener.first('notifications/message')).params.data).toMatch(/1 root/)
  expect(textOf(await call('trigger-sampling-request', { prompt: 'Hi' }))).toContain('Sampled')

  const prompt = await asking(link)('prompts/get', { name: 'simple-prompt' }).delivery
  expect(prompt.value.messages).toHaveLength(1)
  expect((await asking(link)('tools/list').delivery).value.tools).not.toEqual([])

  expect(await upstream.notify('notifications/roots/list_changed')).toBe(true)
  await link.logged('received', 'roots/list', 2)
})

test('the SDK’s modern server takes any method, and its errors and subscriptions come whole', async () => {
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'sdk', version: '2' }, { instructions: 'Be kind' })
    server.registerPrompt('grüße', {}, () => {
      throw new ProtocolError(-32602, 'No', { why: ['because'] })
    })
    server.registerPrompt('told', {}, ({ mcpReq }) => ({
      messages: [
        { role: 'user', content: { type: 'text', text: JSON.stringify(mcpReq.envelope) } },
      ],
    }))
    return server
  })
  const server = createServer(toNodeHandler(handler)).listen(0, '127.0.0.1')
  onTestFinished(() => server.close().closeAllConnections())
  await once(server, 'listening')
  const url = `http://127.0.0.1:${server.address().port}/mcp`
  const link = connect({ type: 'http', url }, { capabilities: { elicitation: { form: {} } } })
  const ask = asking(link)

  expect(await link.upstream.greet()).toMatchObject({
    revision: MODERN,
    json: expect.stringContaining('Be kind'),
  })
  expect((await ask('prompts/get', { name: 'told' }).delivery).json).toContain('elicitation')
  expect(await ask('prompts/get', { name: 'grüße' }).delivery).toMatchObject({
    code: -32602,
    dataJson: '{"why":["because"]}',
  })

  const listener = listening()
  ask('subscriptions/listen', { notifications: { promptsListChanged: true } }, { listener })
  await listener.first('notifications/subscriptions/acknowledged')
  handler.notify.promptsChanged()
  await listener.first('notifications/prompts/list_changed')
})

test('parameters and an error’s data keep their exact text', async () => {
  const data = `{"n": ${BIG}, "x": 1.0}`
  const link = await overHttp(
    on('x/y', (res, { id }) =>
      json(res, `{"id":${id},"error":{"code":7,"message":"No","data":${data}}}`),
    ),
  )
  expect(await asking(link)('x/y', {}, { paramsJson: data }).delivery).toEqual({
    kind: 'rpc_error',
    code: 7,
    message: 'No',
    dataJson: data,
  })
  expect(link.server.requests.at(-1).body).toContain(`"params":${data.slice(0, -1)},"_meta"`)
})

describe('what a server sends during a Call', () => {
  const question = `{"jsonrpc":"2.0","id":${BIG},"method":"x/ask","params":{"n":${BIG}}}`
  const log = `{"jsonrpc":"2.0","method":"x/log","params":{"n": ${BIG}}}`
  const withdrawal = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${BIG}}}`

  async function calling(messages, owner, own) {
    const stream = messages.map((text) => `data: ${text}\n\n`).join('')
    const link = await overHttp(
      on('tools/call', (res) => void events(res).write(stream)),
      { listener: owner },
    )
    link.start('echo', {}, { listener: own })
    return link
  }

  test('goes whole to that Call’s listener, whose answer goes back whole', async () => {
    const owner = listening()
    const own = listening(async () => ({ resultJson: `{"n":${BIG}}` }))
    const { server } = await calling([log, question], owner, own)
    const { body } = await server.waitForRequest('POST')
    expect(body).toBe(`{"jsonrpc":"2.0","id":${BIG},"result":{"n":${BIG}}}`)
    expect(own.heard.map(({ text }) => text)).toEqual([log, question])
    expect(owner.heard).toEqual([])
  })

  test('goes to the owner otherwise, whose failure the server does not read', async () => {
    const owner = listening(() => Promise.reject(new Error('hunter2')))
    const { server } = await calling([log, question], owner)
    const { body, message } = await server.waitForRequest('POST')
    expect(message.error.code).toBe(-32603)
    expect(body).not.toContain('hunter2')
    expect(owner.heard.map(({ text }) => text)).toEqual([log, question])
  })

  test('is withdrawn by the server’s cancellation, or by the end of the session', async () => {
    const owner = listening(() => new Promise(() => {}))
    const { upstream } = await calling([question, withdrawal, question, log], owner)
    await owner.first('x/log')
    const aborted = () => owner.heard.flatMap(({ withdrawn }) => withdrawn?.aborted ?? [])
    expect(aborted()).toEqual([true, false])
    await upstream.close()
    expect(aborted()).toEqual([true, true])
  })
})
