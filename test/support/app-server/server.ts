import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { APP_MIME_TYPE } from '../../../src/mcp/apps.ts'
import { tool } from '../mcp-server/tools.ts'

const ui = JSON.parse(process.argv[2])
const html = readFileSync(join(import.meta.dirname, 'app.html'), 'utf8')

const RESOURCES = {
  'ui://ours/app': { mimeType: APP_MIME_TYPE, text: html, _meta: { ui } },
  'ui://ours/listed': { mimeType: APP_MIME_TYPE, blob: btoa(`\u00EF\u00BB\u00BF${html}`) },
  'ui://ours/broken': {
    mimeType: APP_MIME_TYPE,
    text: '<!doctype html><script>missing()</script>',
  },
  'ui://ours/plain': { mimeType: 'text/html', text: html },
  'notes://today': { text: 'A note' },
}

const TOOLS = [
  tool('show', { _meta: { ui: { resourceUri: 'ui://ours/app' } } }),
  tool('broken', { _meta: { 'ui/resourceUri': 'ui://ours/broken' } }),
  tool('gone', { _meta: { ui: { resourceUri: 'ui://ours/gone' } } }),
  tool('save', { _meta: { ui: { visibility: ['app'] } } }),
  tool('for_model', { _meta: { ui: { visibility: ['model'] } } }),
  tool('confirm'),
]

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const text = (value: string) => ({ content: [{ type: 'text', text: value }] })
let answered

function confirm() {
  const requestedSchema = { type: 'object', properties: {} }
  send({ id: 'q', method: 'elicitation/create', params: { message: 'Go on?', requestedSchema } })
  return new Promise((resolve) => (answered = ({ action }) => resolve(text(action))))
}

const HANDLERS = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { tools: {}, resources: {} },
    serverInfo: { name: 'ours', version: '1' },
  }),
  'tools/list': () => ({ tools: TOOLS }),
  'tools/call': ({ name }) => (name === 'confirm' ? confirm() : text(`${name} in ${process.pid}`)),
  'resources/list': () => ({ resources: [{ uri: 'ui://ours/listed', name: 'l', _meta: { ui } }] }),
  'resources/templates/list': () => ({ resourceTemplates: [] }),
  'resources/read': ({ uri }) => RESOURCES[uri] && { contents: [{ uri, ...RESOURCES[uri] }] },
}

async function answer({ id, method, params, result: reply }) {
  if (!method) return answered(reply)
  if (id === undefined) return undefined
  const result = await HANDLERS[method]?.(params)
  const error = HANDLERS[method]
    ? { code: -32_002, message: 'No such resource' }
    : { code: -32_601, message: 'Method not found' }
  return send(result ? { id, result } : { id, error })
}

createInterface({ input: process.stdin }).on('line', (line) => void answer(JSON.parse(line)))
