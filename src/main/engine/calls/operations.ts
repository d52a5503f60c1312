import type { callContract } from '../../../shared/contract/calls.ts'
import type { Handlers } from '../../../shared/contract/index.ts'
import { messageOf, ToolwatchError } from '../../../shared/errors.ts'
import { isJsonObject, type JsonObject, nestsDeeperThan } from '../../../shared/json.ts'
import { LIMITS } from '../../../shared/limits.ts'
import { timestamp } from '../../../shared/time.ts'
import type { Route } from '../agents/offers.ts'
import type { AgentRecord } from '../agents/rows.ts'
import { isFresh } from '../checks/freshness.ts'
import type { Core } from '../core.ts'
import { isPassedOn } from './classify.ts'
import type { RunningCall } from './request.ts'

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

export function callOperations(core: Core): Handlers<typeof callContract> {
  const { agents, calls, catalog, checks, clock, events, masker, offers, sources } = core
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
