import { appendFileSync, readFileSync } from 'node:fs'
import { MODERN_REVISION } from '../../../src/mcp/eras.ts'
import {
  isJsonObject,
  type JsonObject,
  memberText,
  onOneLine,
  parseExact,
} from '../../../src/mcp/json.ts'
import { createJournal } from './journal.ts'
import {
  type Arguments,
  BEHAVIOURS,
  type Behaviour,
  echo,
  RpcError,
  STANDARD_TOOLS,
} from './tools.ts'

export interface ServerOptions {
  /** What the server speaks; a list, newest first, serves several. Default: 2025-11-25. */
  revision?: string | string[]
  /** Any JSON values, listed as they are. */
  tools?: unknown[]
  /** A file holding an array or `{ tools }`, read again at each `tools/list`. */
  toolsFile?: string
  /** Tools per page. Default: all in one. */
  pageSize?: number
  serverInfo?: object
  capabilities?: object
  instructions?: string
  /** A file that gains one line, `{name, argumentsJson}`, before each Call runs. */
  callLog?: string
  /** Results by Tool name, in place of the usual behaviour. */
  results?: Record<string, object>
}

export interface Message {
  id?: string | number
  method?: string
  params?: Params
}

interface Params extends JsonObject {
  _meta?: Record<string, string | undefined>
  name?: string
  arguments?: Arguments
  cursor?: string
  protocolVersion?: string
  requestId?: string | number
  notifications?: { toolsListChanged?: boolean }
}

export interface ReceivedCall {
  name: string
  arguments: JsonObject
  argumentsJson: string
  meta: JsonObject | undefined
  /** Resolves if the client cancels. */
  cancelled: Promise<void>
  /** Reports progress, if the client asked for it. */
  progress(step: { progress: number; total?: number; message?: string }): void
}

/** One request's way back to its client. */
export interface Exchange {
  /** Requests with the same scope share a space of ids. */
  scope: string
  notify(text: string): void
  exit(code: number, stderr?: string): void
  grandchildPid?: number
}

const PREFIX = 'io.modelcontextprotocol/'
const LIST_CHANGED = 'notifications/tools/list_changed'
const UNCACHED = { ttlMs: 0, cacheScope: 'private' }

function notification(method: string, params?: object): string {
  return JSON.stringify({ jsonrpc: '2.0', method, params })
}

export function errorReply(id: Message['id'], { code, message, data }: RpcError): string {
  return JSON.stringify({ jsonrpc: '2.0', id: id ?? null, error: { code, message, data } })
}

function revisionOf(message: Message): string | undefined {
  return message.params?._meta?.[`${PREFIX}protocolVersion`]
}

/** The protocol without a transport. `broadcast` reaches clients of the revisions before 2026. */
export function createProtocol(options: ServerOptions, broadcast: (text: string) => void) {
  const revisions = [options.revision ?? '2025-11-25'].flat()
  const legacyRevisions = revisions.filter((revision) => revision < MODERN_REVISION)
  const serverInfo = options.serverInfo ?? { name: 'test-server', version: '1.0.0' }
  const capabilities = options.capabilities ?? { tools: { listChanged: true } }
  const calls = createJournal<ReceivedCall>()
  const running = new Map<string, () => void>()
  const subscribers = new Set<() => void>()
  const held = new Set<() => void>()
  let tools = options.tools ?? STANDARD_TOOLS

  const isModern = (message: Message) =>
    revisions.length > legacyRevisions.length && revisionOf(message) !== undefined

  function currentTools(): unknown[] {
    if (!options.toolsFile) return tools
    const content = parseExact(readFileSync(options.toolsFile, 'utf8'))
    return (isJsonObject(content) ? content.tools : content) as unknown[]
  }

  function setTools(next: unknown[]) {
    tools = next
  }

  function announceChange() {
    broadcast(notification(LIST_CHANGED))
    for (const tell of subscribers) tell()
  }

  function release() {
    for (const resume of held) resume()
    held.clear()
  }

  function cancel(scope: string, id: Message['id']) {
    running.get(`${scope} ${id}`)?.()
  }

  function list(cursor = '0') {
    const all = currentTools()
    const end = Number(cursor) + (options.pageSize ?? all.length)
    return {
      tools: all.slice(Number(cursor), end),
      nextCursor: end < all.length ? String(end) : undefined,
    }
  }

  function behaviourOf(name: string): Behaviour {
    const result = new Map(Object.entries(options.results ?? {})).get(name)
    if (result) return () => result
    if (Object.hasOwn(BEHAVIOURS, name)) return BEHAVIOURS[name] ?? echo
    if (currentTools().some((listed) => isJsonObject(listed) && listed.name === name)) return echo
    throw new RpcError(-32602, `Unknown tool: ${name}`)
  }

  function call(
    { params = {} }: Message,
    text: string,
    exchange: Exchange,
    cancelled: Promise<void>,
  ) {
    const { name = '', _meta: meta } = params
    const behaviour = behaviourOf(name)
    const argumentsJson = memberText(memberText(text, 'params') ?? '{}', 'arguments') ?? '{}'
    const progress = (step: object) => {
      const progressToken = meta?.progressToken
      if (progressToken === undefined) return
      exchange.notify(notification('notifications/progress', { progressToken, ...step }))
    }
    const received = { arguments: params.arguments ?? {}, argumentsJson, progress }
    if (options.callLog) {
      appendFileSync(options.callLog, `${JSON.stringify({ name, argumentsJson })}\n`)
    }
    calls.add({ ...received, name, meta, cancelled })
    return behaviour({
      ...exchange,
      ...received,
      release,
      hold: () => new Promise((resume) => held.add(resume)),
      announce(next) {
        if (next) setTools(next)
        announceChange()
      },
    })
  }

  async function listen(
    { id, params = {} }: Message,
    exchange: Exchange,
    cancelled: Promise<void>,
  ) {
    const _meta = { [`${PREFIX}subscriptionId`]: id }
    const notifications = params.notifications?.toolsListChanged ? { toolsListChanged: true } : {}
    const tell = () => exchange.notify(notification(LIST_CHANGED, { _meta }))
    if (notifications.toolsListChanged) subscribers.add(tell)
    exchange.notify(
      notification('notifications/subscriptions/acknowledged', { _meta, notifications }),
    )
    await cancelled
    subscribers.delete(tell)
    return {}
  }

  function unsupported(requested: string) {
    return new RpcError(-32022, 'Unsupported protocol version', { supported: revisions, requested })
  }

  async function resultOf(
    message: Message,
    text: string,
    exchange: Exchange,
    cancelled: Promise<void>,
  ): Promise<object | string> {
    const { method, params } = message
    const modern = isModern(message)
    const requested = revisionOf(message) ?? params?.protocolVersion ?? ''
    if (modern ? !revisions.includes(requested) : legacyRevisions.length === 0) {
      throw unsupported(requested)
    }
    if (method === 'tools/call') return call(message, text, exchange, cancelled)
    if (method === 'tools/list') return { ...list(params?.cursor), ...(modern && UNCACHED) }
    if (modern && method === 'subscriptions/listen') return listen(message, exchange, cancelled)
    if (modern && method === 'server/discover') {
      const _meta = { [`${PREFIX}serverInfo`]: serverInfo }
      const { instructions } = options
      return { supportedVersions: revisions, capabilities, instructions, _meta, ...UNCACHED }
    }
    if (!modern && method === 'ping') return {}
    if (!modern && method === 'initialize') {
      const protocolVersion = legacyRevisions.includes(requested) ? requested : legacyRevisions[0]
      return { protocolVersion, capabilities, serverInfo, instructions: options.instructions }
    }
    throw new RpcError(-32601, 'Method not found')
  }

  /** The reply, or undefined for a notification, a response or a cancelled request. */
  async function answer(message: Message, text: string, exchange: Exchange) {
    const { id, method, params } = message
    if (method === 'notifications/cancelled') cancel(exchange.scope, params?.requestId)
    if (id === undefined || method === undefined) return undefined
    const key = `${exchange.scope} ${id}`
    const cancelled = new Promise<undefined>((resolve) => {
      running.set(key, () => resolve(undefined))
    })
    try {
      const result = await Promise.race([cancelled, resultOf(message, text, exchange, cancelled)])
      if (result === undefined) return undefined
      const json =
        typeof result === 'string'
          ? onOneLine(result)
          : JSON.stringify(isModern(message) ? { resultType: 'complete', ...result } : result)
      return { text: `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${json}}` }
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      return { text: errorReply(id, error), code: error.code }
    } finally {
      running.delete(key)
    }
  }

  return { answer, isModern, cancel, calls, setTools, announceChange, release }
}
