/** An MCP server that keeps to the specification, but for the one flaw that it is given. */

const MODERN = '2026-07-28'
const KEY = (name: string) => `io.modelcontextprotocol/${name}`
const INFO = { name: 'flawed', version: '1.0.0' }
const APP = 'ui://flawed/app'

export interface Setup {
  era: 'legacy' | 'modern' | 'both'
  flaw?: string
  /** Listed after the sound Tools. */
  tools?: unknown[]
  prompts?: unknown[]
}

const tool = (name: string, more = {}) => ({ name, inputSchema: { type: 'object' }, ...more })
const failure = (code: number, data?: object) => ({ error: { code, message: 'No', data } })

function toolsPage({ cursor }, { flaw, tools = [] }: Setup) {
  if (flaw === 'capability') return failure(-32_601)
  const first = [tool('show', { _meta: { ui: { resourceUri: APP } } })]
  if (cursor === undefined || flaw === 'pagination') return { tools: first, nextCursor: 'next' }
  if (cursor !== 'next') return failure(-32_602)
  const description = flaw === 'hidden-text' ? 'Adds.\u{E0041}\u200B' : 'Adds ➕ 👩‍💻'
  const schema = flaw === 'definition' && { inputSchema: { type: 'array' } }
  return { tools: [tool('add', { description, ...schema }), ...tools] }
}

function outcomeOf({ method, params = {} }, setup: Setup, isModern: boolean) {
  const { flaw, prompts = [] } = setup
  const capabilities = { tools: flaw === 'undeclared' ? undefined : {}, prompts: {}, resources: {} }
  const greeting = { capabilities, instructions: flaw === 'handshake' ? ['Add.'] : 'Add.' }
  if (method === 'initialize' && !isModern) {
    return { ...greeting, protocolVersion: params.protocolVersion, serverInfo: INFO }
  }
  if (method === 'server/discover' && isModern) {
    return { ...greeting, supportedVersions: [MODERN], _meta: { [KEY('serverInfo')]: INFO } }
  }
  if (method === 'ping' && !isModern) return flaw === 'ping' ? failure(-32_601) : {}
  if (method === 'tools/list') return toolsPage(params, setup)
  if (method === 'prompts/list') return { prompts }
  if (method === 'resources/list') return { resources: [] }
  if (method === 'resources/templates/list') return { resourceTemplates: [] }
  if (method === 'resources/read') {
    if (flaw === 'app-link') return failure(-32_602)
    return { contents: [{ uri: APP, mimeType: 'text/html;profile=mcp-app', text: '<p>' }] }
  }
  if (flaw === 'unknown-method') return {}
  return failure(flaw === 'odd-code' ? -32_602 : -32_601)
}

function modernOutcome(request, setup: Setup) {
  const { flaw } = setup
  const meta = request.params?._meta ?? {}
  if (meta[KEY('protocolVersion')] !== MODERN && flaw !== 'unknown-revision') {
    return failure(-32_022, { supported: [MODERN] })
  }
  if (!meta[KEY('clientCapabilities')] && flaw !== 'request-meta') return failure(-32_602)
  const outcome = outcomeOf(request, setup, true)
  const hints = flaw !== 'result-fields' && { ttlMs: 0, cacheScope: 'private' }
  return outcome.error ? outcome : { ...outcome, resultType: 'complete', ...hints }
}

export function isModern(message, { era }: Setup) {
  return era === 'modern' || (era === 'both' && !!message.params?._meta?.[KEY('protocolVersion')])
}

function idFor({ id, method }, flaw?: string) {
  if (flaw === 'reply-id') return String(id)
  if (flaw === 'numeric-ids') return Number(id)
  if (flaw === 'no-ids' || (flaw === 'one-wrong-id' && method === 'prompts/list')) return undefined
  return id
}

/** Undefined for a notification. */
export function replyTo(message, setup: Setup) {
  const { flaw } = setup
  if (message.id === undefined) {
    const answers = flaw === 'answers-notifications'
    return answers ? { jsonrpc: '2.0', id: null, ...failure(-32_601) } : undefined
  }
  const outcome = isModern(message, setup)
    ? modernOutcome(message, setup)
    : outcomeOf(message, setup, false)
  return {
    jsonrpc: flaw === 'json-rpc' ? '1.0' : '2.0',
    id: idFor(message, flaw),
    ...(outcome.error ? outcome : { result: outcome }),
  }
}
