import { fileURLToPath } from 'node:url'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { answersInOrder } from '../../../../../src/main/engine/live/direct/answers.ts'
import { openDirect } from '../../../../../src/main/engine/live/direct/session.ts'
import { target as targetSchema } from '../../../../../src/shared/contract/target.ts'
import { startConformanceServer } from '../../../../support/conformance-server/index.ts'
import { startHttpServer, stdioServer, tool } from '../../../../support/mcp-server/index.ts'
import { answer, json, LEGACY, MODERN, on } from '../../upstream/support.ts'

function open(target, options = {}) {
  const env = { PATH: process.env.PATH }
  const session = openDirect({ target: targetSchema.parse(target), env, ...options })
  onTestFinished(() => session.close())
  return session
}

async function serve(options) {
  const server = await startHttpServer(options)
  onTestFinished(server.close)
  return { server, target: { type: 'http', url: server.url } }
}

const accept = (content) => JSON.stringify({ action: 'accept', content })
const giving = (...answers) => ({ answer: answersInOrder(answers) })

describe('with a server on the official SDK', () => {
  let server
  beforeAll(async () => void (server = await startConformanceServer()))
  afterAll(() => server.close())
  const speaking = (revision) => open({ type: 'http', url: server.url }, { revision })

  test.each([LEGACY, MODERN])(
    'answers are used in order, and then cancelled, in %s',
    async (revision) => {
      const session = speaking(revision)
      const roots = '{"roots":[{"uri":"file:///shelf"}]}'
      const rounds = await session.call(
        'test_input_required_result_multi_round',
        '{}',
        giving(roots, accept({ name: 'first' }), accept({ color: 'second' })),
      )
      expect(rounds.result.json).toMatch(/step2.*second/)
      const listed = await session.call(
        'test_input_required_result_list_roots',
        '{}',
        giving(roots),
      )
      expect(listed.result.json).toContain('file:///shelf')
      const unanswered = await session.call('test_elicitation', '{"message":"Who?"}')
      expect(unanswered.result.json).toContain('cancel')
      const params = '{"name":"test_input_required_result_prompt"}'
      const prompt = await session.request(
        'prompts/get',
        params,
        giving(accept({ context: 'tea' })),
      )
      expect(prompt.result.json).toContain('tea')
    },
  )

  test('an MCP task is followed through its question, and a declared header is mirrored', async () => {
    const session = speaking(MODERN)
    const done = await session.call('confirm_delete', '{}', giving(accept({ confirm: true })))
    expect(done.result.value.content[0].text).toContain('"confirm":true')
    expect((await session.call('test_header', '{"region":"north"}')).outcome).toBe('succeeded')
  })

  test('the strict contract gives the Outcome that it gives in an engine', async () => {
    const session = open({ type: 'http', url: server.url }, { contract: 'strict' })
    expect((await session.call('test_image_content', '{}')).reason).toBe('unsupported_content')
  })
})

test('a result is held to the output schema of the present list', async () => {
  const outputSchema = { type: 'object', required: ['id'] }
  const session = open({
    type: 'stdio',
    ...stdioServer({ tools: [tool('raw'), tool('announce')] }),
  })
  const raw = () => session.call('raw', '{"result":{"content":[],"structuredContent":{}}}')
  expect((await raw()).outcome).toBe('succeeded')
  await session.call('announce', JSON.stringify({ tools: [tool('raw', { outputSchema })] }))
  expect(await raw()).toMatchObject({
    reason: 'invalid_result',
    detail: expect.stringContaining('id'),
  })
})

test('a Call that is cancelled while the server starts is never sent', async () => {
  const reached = Promise.withResolvers()
  const { server, target } = await serve(on('tools/list', reached.resolve))
  const cancelling = new AbortController()
  const calling = open(target).call('echo', '{}', { cancelled: cancelling.signal })
  await reached.promise
  cancelling.abort()
  expect(await calling).toMatchObject({ outcome: 'cancelled_before_send', sent: false })
  expect(server.calls).toHaveLength(0)
})

test('a server that asks for roots in every round is given up', async () => {
  const again = { resultType: 'input_required', inputRequests: { where: { method: 'roots/list' } } }
  const asking = on('tools/call', (res, message) => json(res, answer(message, again)))
  const { target } = await serve({ revision: MODERN, ...asking })
  expect((await open(target).call('echo', '{}')).reason).toBe('not_continued')
})

test('a question that a legacy server wants as an MCP task is answered as one', async () => {
  const args = [
    fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')),
  ]
  const session = open({ type: 'stdio', command: process.execPath, args })
  const { result } = await session.call(
    'trigger-elicitation-request-async',
    '{}',
    giving(accept({ name: 'Ada' })),
  )
  expect(result.value.content[0].text).toMatch(/^\[COMPLETED]/)
  expect(result.json).toContain('Ada')
})
