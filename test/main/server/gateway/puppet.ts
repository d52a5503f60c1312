import { expect } from 'vitest'
import { gatewayWithServer } from '../../../support/gateway.ts'
import { CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { tool } from '../../../support/mcp-server/index.ts'
import { createJournal } from '../../../support/mcp-server/journal.ts'
import { legacyClient, modernClient } from '../../../support/raw-clients.ts'
import { waitFor } from '../../../support/waiting.ts'

export const REVISIONS = { legacy: '2025-11-25', modern: '2026-07-28' }
export const WORK = { name: 'work', arguments: {} }
export const DONE = { content: [{ type: 'text', text: 'done' }] }
export const QUESTION = {
  method: 'elicitation/create',
  params: { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } },
}

const LEFT_TO_THE_SERVER = [
  'initialize',
  'server/discover',
  'tools/list',
  'resources/templates/list',
]

/**
 * A gateway with the extended Source "Up", whose server does what the test says. `next(method)`
 * gives each request of that method in turn. The methods in `results` answer by themselves.
 */
export async function withPuppet(
  era,
  { capabilities = {}, results = {}, execution, ...settings } = {},
) {
  const arrivals = createJournal()
  const answers = createJournal()
  const taken = new Map()

  function intercept(message, req, res) {
    if (message && !message.method) answers.add(message)
    const method = message?.method ?? req.method
    const isAnswered = req.method === 'GET' || (message?.method && message.id !== undefined)
    if (!isAnswered || LEFT_TO_THE_SERVER.includes(method)) return false
    const open = () =>
      res.headersSent || res.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders()
    function say(members) {
      open()
      res.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...members })}\n\n`)
    }
    function end(members) {
      say({ id: message.id, ...members })
      res.end()
    }
    const answer = (result) =>
      end({ result: era === 'modern' ? { resultType: 'complete', ...result } : result })
    if (!message) open()
    if (method in results) answer(results[method](message.params))
    arrivals.add({ ...message, method, res, say, answer, fail: (error) => end({ error }) })
    return true
  }

  const made = await gatewayWithServer(
    {
      revision: REVISIONS[era],
      tools: [{ ...tool('work'), execution }],
      capabilities: { tools: {}, ...capabilities },
      intercept,
    },
    { contract: 'extended', ...settings },
  )
  const { gateway, agent, server, lastCall } = made
  const url = `${gateway.url}/Up`
  const received = (method) => server.requests.filter(({ message }) => message?.method === method)
  return {
    ...made,
    url,
    received,
    modern: (declared = CAN_ANSWER, token = agent.token) => modernClient(url, token, declared),
    legacy: (declared = CAN_ANSWER) => legacyClient(url, agent.token, declared),
    next(method) {
      taken.set(method, (taken.get(method) ?? 0) + 1)
      return arrivals.waitFor(taken.get(method), (it) => it.method === method)
    },
    /** Where a legacy server speaks unasked to its first client. The Check's stream came before. */
    stream: () => arrivals.waitFor(2, (it) => it.method === 'GET'),
    /** What the server was answered to its own request of this id. */
    answerTo: (id) => answers.waitFor(1, (it) => it.id === id),
    ended: () =>
      waitFor(async () => {
        const call = await lastCall()
        expect(call.outcome).not.toBeNull()
        return call
      }),
  }
}
