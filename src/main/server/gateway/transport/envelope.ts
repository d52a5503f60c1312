import type { IncomingHttpHeaders } from 'node:http'
import {
  type Era,
  eraOf,
  MODERN_REVISION,
  SERVED_LEGACY_REVISIONS,
  LEGACY_REVISIONS,
} from '../../../../mcp/eras.ts'
import { ERROR_CODE } from '../../../../mcp/errors.ts'
import { decodeHeaderValue, HEADER, routingName } from '../../../../mcp/headers.ts'
import { isJsonObject, type JsonObject, objectOf } from '../../../../mcp/json.ts'
import {
  isWellFormed,
  type RpcMessage,
  type RpcNotification,
  type RpcRequest,
} from '../../../../mcp/messages.ts'
import { isImplementation, META_KEY, revisionNamedIn } from '../../../../mcp/meta.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import type { PostBody } from './body.ts'
import { badRequest, type HttpRefusal } from './refusals.ts'

type Asking = RpcRequest | RpcNotification

function isAsking(message: RpcMessage | undefined): message is Asking {
  return message?.kind === 'request' || message?.kind === 'notification'
}

function invalid(message: string): HttpRefusal {
  return badRequest(ERROR_CODE.invalidRequest, message)
}

function mismatch(header: string, expected: string): HttpRefusal {
  const message = `The headers and the body disagree: ${header} must be ${JSON.stringify(expected)}.`
  return badRequest(ERROR_CODE.headerMismatch, message)
}

function isInitialize(message: RpcMessage): boolean {
  return message.kind === 'request' && message.method === 'initialize'
}

function namesRevision(message: RpcMessage): boolean {
  return isAsking(message) && META_KEY.revision in objectOf(message.params._meta)
}

/** The first key that a modern request needs in its `_meta` and lacks, or has in a wrong form. */
function faultyMetaKey(meta: JsonObject): string | undefined {
  if (typeof meta[META_KEY.revision] !== 'string') return META_KEY.revision
  if (!isJsonObject(meta[META_KEY.clientCapabilities])) return META_KEY.clientCapabilities
  const client = meta[META_KEY.clientInfo]
  return client === undefined || isImplementation(client) ? undefined : META_KEY.clientInfo
}

/** Whether the headers of a modern message say what its body says, apart from the revision. */
function checkMirrored(headers: IncomingHttpHeaders, message: Asking): HttpRefusal | undefined {
  const { method, params } = message
  const { [HEADER.method]: methodHeader, [HEADER.name]: nameHeader } = headers
  const isRequest = message.kind === 'request'
  if (methodHeader !== method && (isRequest || methodHeader !== undefined)) {
    return mismatch('Mcp-Method', method)
  }
  if (!isRequest || methodRow(method)?.era === 'legacy') return undefined
  const name = routingName(method, params)
  const told = typeof nameHeader === 'string' ? decodeHeaderValue(nameHeader) : undefined
  return name !== undefined && told !== name ? mismatch('Mcp-Name', name) : undefined
}

function checkModern(
  headers: IncomingHttpHeaders | undefined,
  message: Asking,
): HttpRefusal | undefined {
  const { params } = message
  const isRequest = message.kind === 'request'
  const faulty = isRequest && faultyMetaKey(objectOf(params._meta))
  if (faulty) {
    const problem = `MCP ${MODERN_REVISION} needs a valid "${faulty}" in the request’s _meta.`
    return badRequest(ERROR_CODE.invalidParams, problem)
  }
  const revisionHeader = headers?.[HEADER.revision]
  const revision = revisionNamedIn(params) ?? String(revisionHeader)
  // A notification may leave its headers out, but may not contradict them.
  if (headers && revisionHeader !== revision && (isRequest || revisionHeader !== undefined)) {
    return mismatch('MCP-Protocol-Version', revision)
  }
  if (revision !== MODERN_REVISION) {
    const data = { supported: [MODERN_REVISION], requested: revision }
    const problem = `Unsupported protocol version: ${revision}`
    return badRequest(ERROR_CODE.unsupportedRevision, problem, data)
  }
  return headers && checkMirrored(headers, message)
}

function checkLegacy(revision: string | undefined, body: PostBody): HttpRefusal | undefined {
  const { messages, isBatch } = body
  if (isBatch && messages.some(namesRevision)) {
    return invalid(`MCP ${MODERN_REVISION} has no batches.`)
  }
  // The revision of `initialize` is in its parameters, and is negotiated rather than checked.
  if (messages.some(isInitialize)) {
    return messages.length > 1 ? invalid('A batch may not hold initialize.') : undefined
  }
  if (revision === undefined || SERVED_LEGACY_REVISIONS.includes(revision)) return undefined
  return badRequest(
    ERROR_CODE.server,
    `Unsupported protocol version: ${revision}. This message needs one of ${LEGACY_REVISIONS.join(', ')}.`,
  )
}

/**
 * The era of a POST, or why it breaks the rules of JSON-RPC, of its era or of its own headers.
 * A bridge's line has no headers.
 */
export function checkEnvelope(
  headers: IncomingHttpHeaders | undefined,
  body: PostBody,
): Era | HttpRefusal {
  if (!body.messages.every(isWellFormed)) return invalid('The request is not valid JSON-RPC.')
  const revision = headers?.[HEADER.revision]?.toString()
  const only = body.isBatch ? undefined : body.messages[0]
  if (!isAsking(only)) return checkLegacy(revision, body) ?? 'legacy'

  const modernHeader = revision !== undefined && eraOf(revision) === 'modern'
  if (isInitialize(only) && revisionNamedIn(only.params) !== MODERN_REVISION) {
    if (!modernHeader) return 'legacy'
    const problem = `MCP-Protocol-Version names ${revision}, which has no initialize.`
    return badRequest(ERROR_CODE.headerMismatch, problem)
  }
  if (modernHeader || namesRevision(only)) return checkModern(headers, only) ?? 'modern'
  return checkLegacy(revision, body) ?? 'legacy'
}
