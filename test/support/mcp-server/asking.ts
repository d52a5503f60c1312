import { tool } from './tools.ts'

export const ASKING_TOOL = tool('ask')
export const CAN_ANSWER = { elicitation: { form: {} } }
export const AGREED = { action: 'accept', content: {} }

const QUESTION = {
  method: 'elicitation/create',
  params: { message: 'Go on?', requestedSchema: { type: 'object', properties: {} } },
}

const rpc = (members) => JSON.stringify({ jsonrpc: '2.0', ...members })
const event = (members) => `data: ${rpc(members)}\n\n`
const echoed = (n) => ({ content: [{ type: 'text', text: JSON.stringify({ n }) }] })

/**
 * An `intercept` for a server of either era, whose Tool `ask` puts one question and then echoes
 * its argument `n`. `began` and `finished` gain that number before and after the question.
 */
export function asking() {
  const began = []
  const finished = []
  const waiting = new Map()

  function intercept({ id, method, params, result } = {}, _req, res) {
    if (!method && waiting.has(id)) {
      waiting.get(id)(result)
      waiting.delete(id)
      res.writeHead(202).end()
      return true
    }
    if (method !== 'tools/call' || params.name !== ASKING_TOOL.name) return false
    const { n } = params.arguments
    ;(params.requestState ? finished : began).push(n)
    if (params._meta?.['io.modelcontextprotocol/protocolVersion']) {
      const round = params.requestState
        ? { resultType: 'complete', ...echoed(n) }
        : { resultType: 'input_required', inputRequests: { go: QUESTION }, requestState: `at ${n}` }
      res.writeHead(200, { 'content-type': 'application/json' }).end(rpc({ id, result: round }))
      return true
    }
    res.writeHead(200, { 'content-type': 'text/event-stream' })
    res.write(event({ id: `question ${n}`, ...QUESTION }))
    waiting.set(`question ${n}`, (answer) => {
      const agreed = answer?.action === 'accept'
      if (agreed) finished.push(n)
      res.end(event({ id, result: { ...echoed(n), isError: !agreed } }))
    })
    return true
  }

  return { began, finished, intercept }
}
