import { createParser } from 'eventsource-parser'
import { MODERN_META } from './gateway.ts'

/** Each message of a response, whether it is JSON or a stream of events. */
async function* messagesOf(response) {
  if (!response.headers.get('content-type').startsWith('text/event-stream')) {
    yield await response.json()
    return
  }
  const messages = []
  const parser = createParser({ onEvent: ({ data }) => messages.push(JSON.parse(data)) })
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text)
    yield* messages.splice(0)
  }
}

function clientAt(url, headersFor, metaFor) {
  let id = 0
  const post = (message) =>
    fetch(url, {
      method: 'POST',
      body: JSON.stringify({ jsonrpc: '2.0', ...message }),
      headers: { 'content-type': 'application/json', ...headersFor(message) },
    })

  /** Sends a request. `next()` gives what comes on its response, one message at a time. */
  function start(method, params = {}) {
    const messages = post({ id: ++id, method, params: { ...params, ...metaFor() } }).then(
      messagesOf,
    )
    return { id, next: async () => (await (await messages).next()).value }
  }
  return { post, start, request: (method, params) => start(method, params).next() }
}

/** A 2026-07-28 client that shows its messages, and does nothing by itself. */
export function modernClient(url, token, capabilities = {}) {
  const _meta = { ...MODERN_META, 'io.modelcontextprotocol/clientCapabilities': capabilities }
  const headersFor = ({ method, params: { name, uri, taskId } }) => ({
    authorization: `Bearer ${token}`,
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': method,
    'mcp-name': name ?? uri ?? taskId ?? '',
  })
  return clientAt(url, headersFor, () => ({ _meta }))
}

/** The same for 2025-11-25, with an MCP session. */
export async function legacyClient(url, token, capabilities = {}) {
  const headers = { authorization: `Bearer ${token}` }
  const client = clientAt(
    url,
    () => headers,
    () => ({}),
  )
  const clientInfo = { name: 'raw', version: '1' }
  const params = { protocolVersion: '2025-11-25', capabilities, clientInfo }
  const response = await client.post({ id: 0, method: 'initialize', params })
  headers['mcp-session-id'] = response.headers.get('mcp-session-id')
  const { result: greeting } = await response.json()
  await client.post({ method: 'notifications/initialized' })
  return {
    ...client,
    greeting,
    answer: ({ id }, result) => client.post({ id, result }),
    end: () => fetch(url, { method: 'DELETE', headers }),
    async stream() {
      const messages = messagesOf(await fetch(url, { headers }))
      return { next: async () => (await messages.next()).value }
    },
  }
}
