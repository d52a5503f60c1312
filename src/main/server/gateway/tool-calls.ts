import { isJsonObject, type JsonObject, memberText } from '../../../mcp/json.ts'
import type { Progress } from '../../../shared/contract/events.ts'
import { messageOf } from '../../../shared/errors.ts'
import { REASON } from '../../../shared/explanations.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { shortened } from '../../../shared/text.ts'
import { sentenceFor } from '../../engine/live/calls/answer.ts'
import type { Calls } from '../../engine/live/calls/calls.ts'
import { isPassedOn } from '../../engine/live/calls/classify.ts'
import type { FinishedCall } from '../../engine/live/calls/request.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import type { Catalog } from '../../engine/tenant/catalog/catalog.ts'
import type { Offers } from '../../engine/tenant/offers/offers.ts'
import { CALL_TOOL, FIND_TOOL } from '../../engine/tenant/tool-search/mode-tools.ts'
import { type Era, PROTOCOL_META } from './direct.ts'
import { relayedResult, textResult } from './results.ts'
import { readCall, readFind } from './search-mode.ts'
import type { ToolLists } from './tool-lists.ts'

export interface ToolCallDeps {
  catalog: Catalog
  offers: Offers
  calls: Calls
}

/** A `tools/call` as it arrived, directly or through the SDK. */
export interface InboundCall {
  agent: AgentRecord
  era: Era
  session: string | undefined
  /** From the HTTP header; one in `_meta` wins. */
  traceparent: string | undefined
  params: JsonObject
  paramsJson: string
  onProgress: ((progress: Progress) => void) | undefined
}

/** The JSON of a result, or the message of a -32602 error. */
type Answer = { result: string } | { invalid: string }

export interface AnsweringCall {
  /** Never rejects. */
  answer: Promise<Answer>
  cancel(): void
}

function answered(answer: Answer | Promise<Answer>): AnsweringCall {
  return { answer: Promise.resolve(answer), cancel() {} }
}

function ownMeta(meta: unknown): JsonObject | undefined {
  if (!isJsonObject(meta)) return undefined
  const own = Object.entries(meta).filter(
    ([key]) => key !== 'progressToken' && !key.startsWith(PROTOCOL_META),
  )
  return own.length > 0 ? Object.fromEntries(own) : undefined
}

function answerTo(deps: ToolCallDeps, call: FinishedCall, era: Era): Answer {
  const { reason, result, tool, modelName = '' } = call
  if (result && tool && isPassedOn(call))
    return { result: relayedResult(result, era, deps.catalog.traitsOf(tool)) }
  if (reason !== 'unknown_tool' && reason !== 'not_assigned')
    return { result: textResult(sentenceFor(call), true, era) }
  // The two read the same, so that an Agent cannot learn what others have been given.
  const name = shortened(modelName, LIMITS.toolNameCharacters)
  return { invalid: `Unknown tool: ${name}. ${REASON.unknown_tool.nextStep}` }
}

/** Takes a `tools/call` down the Call path, and words its end for the Agent. */
export function answerCall(
  deps: ToolCallDeps,
  lists: ToolLists,
  inbound: InboundCall,
): AnsweringCall {
  const { agent, era, params } = inbound
  const failure = (error: unknown): Answer => ({ result: textResult(messageOf(error), true, era) })
  let name = String(params.name)
  let values = isJsonObject(params.arguments) ? params.arguments : {}
  let argumentsJson = memberText(inbound.paramsJson, 'arguments') ?? '{}'

  if (agent.searchMode && name === FIND_TOOL) {
    const search = readFind(values)
    if (!search) return answered(failure('Give "query" as a string.'))
    const found = lists.find(agent, search.query, search.limit, era)
    return answered(found.then((text) => ({ result: textResult(text, false, era) }), failure))
  }
  if (agent.searchMode && name === CALL_TOOL) {
    const inner = readCall(values)
    if (!inner) return answered(failure('Give "name" as a string, and "arguments" as an object.'))
    ;({ name, values } = inner)
    argumentsJson = memberText(argumentsJson, 'arguments') ?? '{}'
  }

  const meta = ownMeta(params._meta)
  try {
    const call = deps.calls.start({
      agent,
      admittedAs: agent,
      modelName: name,
      route: deps.offers.resolve(agent, name),
      arguments: values,
      argumentsJson,
      meta,
      traceparent: typeof meta?.traceparent === 'string' ? meta.traceparent : inbound.traceparent,
      session: inbound.session,
      onProgress: inbound.onProgress,
    })
    return {
      answer: call.finished.then((finished) => answerTo(deps, finished, era)).catch(failure),
      cancel: () => call.cancel(),
    }
  } catch (error) {
    return answered(failure(error))
  }
}
