import { clientCapabilitiesIn, type ClientProfile } from '../../../mcp/capabilities.ts'
import { type Era, ERAS, MODERN_REVISION } from '../../../mcp/eras.ts'
import { mirroredHeaders, parameterHeaders } from '../../../mcp/headers.ts'
import { type JsonObject, membersOf, onOneLine, parseObject } from '../../../mcp/json.ts'
import { requestMessage } from '../../../mcp/messages.ts'
import { type Implementation, META_KEY, modernMeta } from '../../../mcp/meta.ts'
import type { Method } from '../../../mcp/methods.ts'
import { VERSION } from '../../../shared/version.ts'
import type { MessageDraft } from './transport.ts'
import type { RequestSettings, UpstreamCall, UpstreamOptions, UpstreamRequest } from './types.ts'

const CLIENT_INFO = { name: 'toolwatch', version: VERSION }
export const USER_AGENT = `toolwatch/${VERSION}`

const CALL: Method = 'tools/call'
const NO_HEADERS: readonly string[] = []

type Teller = Pick<UpstreamOptions, 'client' | 'capabilities'>

/** Writes requests as one era wants them. */
export class Drafts {
  readonly #era: Era
  readonly #teller: Teller
  /** The last envelope that was written, since most requests come from the same client. */
  #envelope: { of: ClientProfile | undefined; members: string } | undefined

  constructor(era: Era, teller: Teller) {
    this.#era = era
    this.#teller = teller
  }

  /** Who the server is told that its client is. */
  told(client = this.#teller.client): { info: Implementation; capabilities: JsonObject } {
    const { capabilities = {} } = this.#teller
    return {
      info: client?.info ?? CLIENT_INFO,
      capabilities: client ? clientCapabilitiesIn(this.#era, client) : capabilities,
    }
  }

  headers(method: string, params: JsonObject): readonly string[] {
    const { hasSessions } = ERAS[this.#era]
    return hasSessions ? NO_HEADERS : mirroredHeaders(MODERN_REVISION, method, params)
  }

  /** A request that Toolwatch makes for itself. */
  own(method: Method, params: JsonObject = {}): MessageDraft {
    const paramsJson = JSON.stringify({ ...params, _meta: this.#meta(undefined) })
    return {
      method,
      headers: this.headers(method, params),
      closingCancels: ERAS[this.#era].closingCancels,
      body: (id) => requestMessage(id, method, paramsJson),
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
    return this.#passedOn(CALL, headers, members, call)
  }

  request(request: UpstreamRequest): MessageDraft {
    const { method, paramsJson } = request
    const headers = this.headers(method, parseObject(paramsJson) ?? {})
    return this.#passedOn(method, headers, membersOf(onOneLine(paramsJson)), request)
  }

  /** What every request has in its `_meta`. Nothing in the legacy era, which has a handshake. */
  #meta(client: ClientProfile | undefined): JsonObject | undefined {
    if (ERAS[this.#era].hasSessions) return undefined
    const { info, capabilities } = this.told(client)
    return modernMeta(info, capabilities)
  }

  #envelopeMembers({ client, logLevel }: RequestSettings): string {
    if (!this.#envelope || this.#envelope.of !== client) {
      this.#envelope = { of: client, members: membersOf(JSON.stringify(this.#meta(client))) }
    }
    const { members } = this.#envelope
    return logLevel ? `${members}"${META_KEY.logLevel}":${JSON.stringify(logLevel)},` : members
  }

  /** The id doubles as the progress token. It is sent if the caller or an idle limit needs progress. */
  #passedOn(
    method: string,
    headers: MessageDraft['headers'],
    given: string,
    settings: RequestSettings,
  ): MessageDraft {
    const { hasSessions, closingCancels } = ERAS[this.#era]
    const { meta, task, inputs = '', idleMs, onProgress } = settings
    let members = given
    let metaMembers = meta ? membersOf(JSON.stringify({ ...meta, progressToken: undefined })) : ''
    if (!hasSessions) {
      members += onOneLine(inputs)
      metaMembers += this.#envelopeMembers(settings)
    } else if (task) members += `"task":${JSON.stringify(task)},`
    const needsProgress = onProgress !== undefined || idleMs !== Infinity

    function body(id: number): string {
      const all = needsProgress ? `${metaMembers}"progressToken":${id}` : metaMembers.slice(0, -1)
      const params = all ? `{${members}"_meta":{${all}}}` : `{${members.slice(0, -1)}}`
      return requestMessage(id, method, params)
    }
    return { method, headers, closingCancels, callId: settings.callId, body }
  }
}
