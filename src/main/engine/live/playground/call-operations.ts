import { parseExact } from '../../../../mcp/json.ts'
import { passedOnMeta } from '../../../../mcp/meta.ts'
import type { callContract } from '../../../../shared/contract/calls.ts'
import type { Handlers } from '../../../../shared/contract/index.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import type { Catalog, CatalogEntry } from '../../tenant/catalog/catalog.ts'
import { sourceRefusal } from '../../tenant/offers/facts.ts'
import type { Offers, Route } from '../../tenant/offers/offers.ts'
import { isFresh } from '../../tenant/sources/freshness.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Calls } from '../calls/calls.ts'
import type { Checks } from '../checks/checks.ts'
import { readObject } from './json-input.ts'
import type { Playground } from './playground.ts'
import type { Run } from './run.ts'
import { returnedIn } from './views.ts'

interface CallOperationsDeps {
  clock: Clock
  masker: Masker
  sources: Sources
  catalog: Catalog
  agents: Agents
  offers: Offers
  checks: Checks
  calls: Calls
  playground: Playground
}

interface Routed {
  route: Route | undefined
  listed?: CatalogEntry | undefined
}

function whenAborted(signal: AbortSignal | undefined, listener: () => void): void {
  if (signal?.aborted) listener()
  else signal?.addEventListener('abort', listener)
}

export function callOperations(deps: CallOperationsDeps): Handlers<typeof callContract> {
  const { agents, calls, catalog, checks, clock, masker, offers, playground, sources } = deps

  /** The Tool as the Playground's own session lists it, where that may differ from the catalog. */
  async function listedBy(source: SourceRecord, tool: string): Promise<CatalogEntry | undefined> {
    const client = playground.clientOf(source)
    const mayDiffer =
      client.session.played ?? (client.isConnected && !catalog.toolsOf(source).has(tool))
    if (!mayDiffer || sourceRefusal(agents.playground, source)) return undefined
    // Else this list would stand in for a Check, and it says nothing of the catalog.
    if (!isFresh(clock.now(), source.observed)) await checks.renew(source)
    return client.listed(tool)
  }

  async function routeOf(
    run: Run,
    agent: AgentRecord,
    tool: string,
    reference: string | undefined,
  ): Promise<Routed> {
    if (reference === undefined) return { route: offers.resolve(agent, tool) }
    const source = sources.find(reference)
    const isRetained = (): boolean => catalog.toolsOf(source).has(tool)
    if (!isRetained() && !isFresh(clock.now(), source.observed)) await checks.renew(source)
    const listed =
      agent === agents.playground ? await run.unlessCancelled(listedBy(source, tool)) : undefined
    return { route: listed || isRetained() ? { source, nativeName: tool } : undefined, listed }
  }

  return {
    'calls.run': (
      { tool, source, arguments_json: json, meta_json: meta, agent, ...answering },
      abandoned,
    ) =>
      playground.run(answering, async (run) => {
        const values = readObject(json, 'The arguments', '{"id": 1}')
        if (meta !== undefined) readObject(meta, 'The contents of _meta', '{"key": 1}')
        const admittedAs = agent === undefined ? agents.playground : agents.find(agent)
        const { route, listed } = await routeOf(run, admittedAs, tool, source)
        if (route) await run.unlessCancelled(playground.clientOf(route.source).mayStart())
        const finished = await run.until(
          calls.start({
            ...(route && run.sendAs(playground.clientOf(route.source))),
            agent: agents.playground,
            admittedAs,
            modelName: source === undefined || !route ? tool : undefined,
            route,
            listed,
            asItself: source !== undefined,
            arguments: values,
            argumentsJson: json.trim(),
            meta: meta === undefined ? undefined : passedOnMeta(parseExact(meta)),
            runId: run.id,
            whenGone: (listener) => whenAborted(abandoned, listener),
          }),
        )
        const { outcome, reason, error, sent } = finished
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
          ...returnedIn(finished, masker),
        }
      }),

    'calls.cancel'({ run_id: runId }) {
      playground.cancel(runId)
      return {}
    },
  }
}
