import { pathToFileURL } from 'node:url'
import { waitFor } from '../../support/waiting.ts'
import { openWire } from './wire.ts'

const CLIENT_INFO = { name: 'transcript', version: '1.0.0' }
const CAPABILITIES = {
  elicitation: { form: {}, url: {} },
  sampling: {},
  roots: { listChanged: true },
  extensions: {
    'io.modelcontextprotocol/tasks': {},
    'io.modelcontextprotocol/ui': { mimeTypes: ['text/html;profile=mcp-app'] },
  },
}
const LEGACY_TASKS = { list: {}, cancel: {}, requests: { sampling: { createMessage: {} } } }

const MODERN_META = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': { ...CAPABILITIES, roots: {} },
  'io.modelcontextprotocol/logLevel': 'info',
}

const SAMPLED = { role: 'assistant', model: 'm-1', content: { type: 'text', text: 'Bern' } }
const AT = '2026-01-01T00:00:00.000Z'
/** The client's own MCP task, for a server that asks it to sample as one. It ends at once. */
const SAMPLING_TASK = { taskId: 'sampling-1', ttl: 60_000, createdAt: AT, lastUpdatedAt: AT }

function answerTo({ method, params }, roots) {
  switch (method) {
    case 'roots/list':
      return { roots: roots.map((root) => ({ uri: pathToFileURL(root).href })) }
    case 'elicitation/create':
      return { action: 'accept', ...(params.mode !== 'url' && { content: { name: 'Zoë' } }) }
    case 'sampling/createMessage':
      return params.task ? { task: { ...SAMPLING_TASK, status: 'working' } } : SAMPLED
    case 'tasks/get':
      return { ...SAMPLING_TASK, status: 'completed' }
    case 'tasks/result':
      return SAMPLED
    default:
      return {}
  }
}

/** Tries 2026-07-28, then `initialize`. Gives what each request's `_meta` needs from then on. */
async function greet(wire) {
  const { result } = await wire.request('server/discover', { _meta: MODERN_META })
  if (result) return MODERN_META
  // The bridge refuses it for a legacy server, in words of its own.
  wire.transcript.steps.at(-1).received = ['refused']
  await wire.request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: { ...CAPABILITIES, tasks: LEGACY_TASKS },
    clientInfo: CLIENT_INFO,
  })
  wire.notify('notifications/initialized')
  return undefined
}

/** Lists everything, whether or not the server declared it, and reads what the lists point to. */
async function survey(request) {
  const list = async (method, key) => (await request(method)).result?.[key] ?? []
  const tools = await list('tools/list', 'tools')
  const resources = await list('resources/list', 'resources')
  await list('resources/templates/list', 'resourceTemplates')
  const prompts = await list('prompts/list', 'prompts')

  const pages = tools.flatMap(({ _meta }) => _meta?.ui?.resourceUri ?? [])
  for (const uri of new Set([...resources.map((it) => it.uri), ...pages, 'nowhere://at/all'])) {
    await request('resources/read', { uri })
  }
  for (const { name, arguments: declared = [] } of prompts) {
    const values = Object.fromEntries(declared.map((argument) => [argument.name, '1']))
    await request('prompts/get', { name, arguments: values })
    for (const argument of declared) {
      const ref = { type: 'ref/prompt', name }
      await request('completion/complete', { ref, argument: { name: argument.name, value: '' } })
    }
  }
}

/** Plays the script against a command, and gives the transcript. `server` adds its own Calls. */
export async function playScript(command, server, folder) {
  const roots = [folder]
  const answer = (question) => answerTo(question, roots)
  const wire = openWire(command, answer)
  try {
    const envelope = await greet(wire)

    async function request(method, params = {}) {
      const all = envelope ? { ...params, _meta: { ...envelope, ...params._meta } } : params
      const reply = await wire.request(method, all)
      if (reply.result?.resultType !== 'input_required') return reply
      const { inputRequests = {}, requestState } = reply.result
      const answers = Object.entries(inputRequests).map(([key, it]) => [key, answer(it)])
      return request(method, {
        ...params,
        inputResponses: Object.fromEntries(answers),
        requestState,
      })
    }
    const call = async (name, values = {}, more = {}) =>
      (await request('tools/call', { name, arguments: values, ...more })).result
    /** Waits for something, and leaves the requests that this took out of the transcript. */
    async function until(check) {
      const { length } = wire.transcript.steps
      await waitFor(check)
      wire.transcript.steps.length = length
    }
    const heard = (method) => wire.transcript.unprompted.filter((it) => it.method === method)
    const client = { request, call, notify: wire.notify, until, heard, roots, folder }

    await server.settle?.(client)
    await request('ping')
    await request('logging/setLevel', { level: 'info' })
    await request('example/unknown', { note: 'No revision has this method.' })
    await survey(request)
    await server.use(client)
    await request('tools/list')
    return wire.transcript
  } finally {
    await wire.close()
  }
}
