import type { Era } from '../../../mcp/eras.ts'
import {
  isJsonObject,
  type JsonObject,
  memberText,
  objectOf,
  parseExact,
  textAt,
} from '../../../mcp/json.ts'
import { idJsonOf, notificationMessage } from '../../../mcp/messages.ts'
import { passedOnMeta } from '../../../mcp/meta.ts'
import { textResult } from '../../../mcp/results.ts'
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
import {
  CALL_TOOL,
  DEFAULT_MATCHES,
  FIND_TOOL,
  MOST_MATCHES,
} from '../../engine/tenant/tool-search/mode-tools.ts'
import { type Answering, type ClientRequest, invalidParams } from './client-request.ts'
import type { RequestAnswer } from './responder.ts'
import { ownFailure, ownResult, relayedResult } from './results.ts'
import type { ToolLists } from './tool-lists.ts'

export interface ToolCallDeps {
  catalog: Catalog
  offers: Offers
  calls: Calls
}

interface Caller {
  deps: ToolCallDeps
  agent: AgentRecord
  lists: ToolLists
}

/** A Tool's name and arguments, from the parameters of `tools/call` or the arguments of `call_tool`. */
interface ToolUse {
  name: string
  values: JsonObject
  valuesJson: string
}

const NOT_A_USE = 'Give "name" as a string, and "arguments" as an object.'

function readUse({ name, arguments: values = {} }: JsonObject, json: string): ToolUse | undefined {
  if (typeof name !== 'string' || !isJsonObject(values)) return undefined
  return { name, values, valuesJson: memberText(json, 'arguments') ?? '{}' }
}

function findTools(values: JsonObject, era: Era, caller: Caller): RequestAnswer | Answering {
  const { query, limit } = values
  if (typeof query !== 'string') return ownFailure('Give "query" as a string.', era)
  const wanted = typeof limit === 'number' ? Math.trunc(limit) : DEFAULT_MATCHES
  const most = Math.min(Math.max(wanted, 1), MOST_MATCHES)
  const answer = caller.lists.find(caller.agent, query, most, era).then(
    (text) => ownResult(textResult(text), era),
    (error: unknown) => ownFailure(messageOf(error), era),
  )
  return { answer }
}

/** Read again from the request's text, where numbers still have all their digits. */
function exactMeta(params: JsonObject, paramsJson: string): JsonObject | undefined {
  return passedOnMeta(params._meta) && passedOnMeta(parseExact(textAt(paramsJson, ['_meta'])))
}

function progressRelay(
  { message, responder }: ClientRequest,
  paramsJson: string,
): ((progress: Progress) => void) | undefined {
  const token = objectOf(message.params._meta).progressToken
  if (token === undefined) return undefined
  return (progress) => {
    const progressToken = JSON.rawJSON(idJsonOf(token, paramsJson, '_meta', 'progressToken'))
    responder.notify(notificationMessage('notifications/progress', { ...progress, progressToken }))
  }
}

function answerTo({ catalog }: ToolCallDeps, call: FinishedCall, era: Era): RequestAnswer {
  const { reason, result, tool, modelName = '' } = call
  if (result && tool && isPassedOn(call)) {
    return { result: relayedResult(result, era, catalog.traitsOf(tool)) }
  }
  if (reason !== 'unknown_tool' && reason !== 'not_assigned') {
    return ownFailure(sentenceFor(call), era)
  }
  // The two read the same, so that an Agent cannot learn what others have been given.
  const name = shortened(modelName, LIMITS.toolNameCharacters)
  return invalidParams(`Unknown tool: ${name}. ${REASON.unknown_tool.nextStep}`)
}

/** Takes a `tools/call` down the Call path, and words its end for the Agent. */
export function answerCall(request: ClientRequest, caller: Caller): RequestAnswer | Answering {
  const { message, era, session, responder } = request
  const { deps, agent } = caller
  const paramsJson = memberText(message.text, 'params') ?? '{}'
  let use = readUse(message.params, paramsJson)
  if (!use) return invalidParams(NOT_A_USE)
  if (agent.searchMode && use.name === FIND_TOOL) return findTools(use.values, era, caller)
  if (agent.searchMode && use.name === CALL_TOOL) use = readUse(use.values, use.valuesJson)
  if (!use) return ownFailure(NOT_A_USE, era)

  const failure = (error: unknown): RequestAnswer => ownFailure(messageOf(error), era)
  const meta = exactMeta(message.params, paramsJson)
  const traceparent = [meta?.traceparent, responder.res.req.headers.traceparent].find(
    (given) => typeof given === 'string',
  )
  try {
    const call = deps.calls.start({
      agent,
      admittedAs: agent,
      modelName: use.name,
      route: deps.offers.resolve(agent, use.name),
      arguments: use.values,
      argumentsJson: use.valuesJson,
      meta,
      traceparent,
      session,
      onProgress: progressRelay(request, paramsJson),
    })
    return {
      answer: call.finished.then((finished) => answerTo(deps, finished, era)).catch(failure),
      cancel: () => call.cancel(),
    }
  } catch (error) {
    return failure(error)
  }
}
