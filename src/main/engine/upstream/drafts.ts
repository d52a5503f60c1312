import { type Era, ERAS, MODERN_REVISION } from '../../../mcp/eras.ts'
import { mirroredHeaders, parameterHeaders } from '../../../mcp/headers.ts'
import { type JsonObject, membersOf, onOneLine, parseObject } from '../../../mcp/json.ts'
import { requestMessage } from '../../../mcp/messages.ts'
import { modernMeta } from '../../../mcp/meta.ts'
import type { Method } from '../../../mcp/methods.ts'
import { VERSION } from '../../../shared/version.ts'
import type { MessageDraft } from './transport.ts'
import type { UpstreamCall, UpstreamRequest } from './types.ts'

export const CLIENT_INFO = { name: 'toolwatch', version: VERSION }
export const USER_AGENT = `toolwatch/${VERSION}`

const CALL: Method = 'tools/call'
const NO_HEADERS: readonly string[] = []

/** Writes requests as one era wants them. */
export class Drafts {
  /** What every request has in its `_meta`. Undefined in the legacy era, which has a handshake. */
  readonly #meta: JsonObject | undefined
  readonly #metaMembers: string
  readonly #era: Era

  constructor(era: Era, capabilities: JsonObject | undefined) {
    this.#meta = ERAS[era].hasSessions ? undefined : modernMeta(CLIENT_INFO, capabilities)
    this.#metaMembers = membersOf(JSON.stringify(this.#meta ?? {}))
    this.#era = era
  }

  headers(method: string, params: JsonObject): readonly string[] {
    return this.#meta ? mirroredHeaders(MODERN_REVISION, method, params) : NO_HEADERS
  }

  /** A request that Toolwatch makes for itself. */
  own(method: Method, params: JsonObject = {}): MessageDraft {
    return {
      method,
      headers: this.headers(method, params),
      closingCancels: ERAS[this.#era].closingCancels,
      body: (id) => requestMessage(id, method, JSON.stringify({ ...params, _meta: this.#meta })),
    }
  }

  toolsPage(cursor?: string): MessageDraft {
    return { ...this.own('tools/list', { cursor }), splitsTools: true }
  }

  call(call: UpstreamCall): MessageDraft {
    const { name, argumentsJson, headerParameters } = call
    let headers = this.headers(CALL, { name })
    if (ERAS[this.#era].headerParameters && headerParameters.length > 0) {
      headers = headers.concat(parameterHeaders(headerParameters, call.arguments, argumentsJson))
    }
    const members = `"name":${JSON.stringify(name)},"arguments":${onOneLine(argumentsJson)},`
    return this.#passedOn(CALL, headers, members, call.meta)
  }

  request({ method, paramsJson, meta }: UpstreamRequest): MessageDraft {
    const headers = this.headers(method, parseObject(paramsJson) ?? {})
    return this.#passedOn(method, headers, membersOf(onOneLine(paramsJson)), meta)
  }

  /** The id doubles as the progress token, which is always sent: progress resets the idle timeout. */
  #passedOn(
    method: string,
    headers: MessageDraft['headers'],
    members: string,
    meta?: JsonObject,
  ): MessageDraft {
    const callers = meta ? membersOf(JSON.stringify({ ...meta, progressToken: undefined })) : ''
    const metaMembers = callers + this.#metaMembers
    return {
      method,
      headers,
      closingCancels: ERAS[this.#era].closingCancels,
      body: (id) =>
        requestMessage(id, method, `{${members}"_meta":{${metaMembers}"progressToken":${id}}}`),
    }
  }
}
