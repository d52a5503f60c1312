import { isJsonObject, type JsonObject, nestsDeeperThan } from '../../../../mcp/json.ts'
import type { callContract } from '../../../../shared/contract/calls.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { messageOf, ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Route, Offers } from '../../tenant/offers/offers.ts'
import { isFresh } from '../../tenant/sources/freshness.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Checks } from '../checks/checks.ts'
import type { Calls } from './calls.ts'
import { isPassedOn } from './classify.ts'
import type { RunningCall } from './request.ts'

interface CallOperationsDeps {
  clock: Clock
  events: Events
  masker: Masker
  sources: Sources
  catalog: Catalog
  agents: Agents
  offers: Offers
  checks: Checks
  calls: Calls
}

function readArguments(json: string): JsonObject {
  const invalid = (problem: string): ToolwatchError =>
    new ToolwatchError('invalid_input', `The arguments ${problem}.`)
  if (nestsDeeperThan(json, LIMITS.messageLevels))
    throw invalid(`nest over ${LIMITS.messageLevels} levels`)
  let value: unknown
  try {
    value = JSON.parse(json)
  } catch (error) {
    throw invalid(`are not valid JSON: ${messageOf(error)}`)
  }
  if (!isJsonObject(value)) throw invalid('must be a JSON object, such as {"id": 1}')
  return value
}

export function callOperations(deps: CallOperationsDeps): Handlers<typeof callContract> {
  const { agents, calls, catalog, checks, clock, events, masker, offers, sources } = deps
  const runs = new Map<string, Pick<RunningCall, 'cancel'>>()

  async function routeOf(
    agent: AgentRecord,
    tool: string,
    reference: string | undefined,
  ): Promise<Route | undefined> {
    if (reference === undefined) return offers.resolve(agent, tool)
    const source = sources.find(reference)
    const listed = (): boolean => catalog.toolsOf(source).has(tool)
    if (!listed() && !isFresh(clock.now(), source.observed)) await checks.renew(source)
    return listed() ? { source, nativeName: tool } : undefined
  }

  return {
    async 'calls.run'({
      tool,
      source,
      arguments_json: json,
      agent,
      run_id: runId = crypto.randomUUID(),
    }) {
      const values = readArguments(json)
      const admittedAs = agent === undefined ? agents.playground : agents.find(agent)
      let cancelled = false
      runs.set(runId, { cancel: () => void (cancelled = true) })
      try {
        const route = await routeOf(admittedAs, tool, source)
        const call = calls.start({
          agent: agents.playground,
          admittedAs,
          modelName: source === undefined || !route ? tool : undefined,
          route,
          asItself: source !== undefined,
          arguments: values,
          argumentsJson: json.trim(),
          onProgress: ({ message, ...progress }) =>
            events.emit({
              type: 'progress',
              run_id: runId,
              ...progress,
              ...(message && { message: masker.mask(message) }),
            }),
        })
        if (cancelled) call.cancel()
        runs.set(runId, call)
        const finished = await call.finished
        const { outcome, reason, error, sent, result } = finished
        return {
          id: String(finished.id),
          task_id: finished.taskId,
          agent_id: agents.playground.id,
          agent_name: agents.playground.name,
          source_id: route?.source.id ?? null,
          source_name: route?.source.name ?? null,
          native_tool_name: route?.nativeName ?? null,
          model_tool_name: finished.modelName ?? null,
          outcome,
          reason,
          error,
          sent,
          started_at: timestamp(finished.startedAt),
          duration_ms: finished.durationUs / 1000,
          error_json: null,
          result_json: result && isPassedOn(finished) ? masker.maskJson(result.json) : null,
        }
      } finally {
        runs.delete(runId)
      }
    },

    'calls.cancel'({ run_id: runId }) {
      runs.get(runId)?.cancel()
      return {}
    },
  }
}
