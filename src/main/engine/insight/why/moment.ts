import type { Failure } from '../../../../shared/contract/checks.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { HISTORY_SIZE } from '../../../../shared/words/history.ts'
import type { Clock } from '../../base/clock.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Pauses } from '../../live/upstreams/pauses.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import { type CatalogEntry, namesOf, type Catalog } from '../../tenant/catalog/catalog.ts'
import { readDroppedHistory } from '../../tenant/catalog/history-size.ts'
import { readVersion } from '../../tenant/catalog/versions.ts'
import type { AdmissionFacts } from '../../tenant/offers/admission.ts'
import { factsOf } from '../../tenant/offers/facts.ts'
import type { Route, Offers } from '../../tenant/offers/offers.ts'
import { findListed } from '../../tenant/offers/shown-tools.ts'
import { readFailureAt } from '../../tenant/sources/check-log.ts'
import type { SourceRecord, SourceStatus } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { pastRuling, presentRuling, type Ruling, type RulingDeps } from './rules.ts'

export interface MomentDeps extends RulingDeps {
  clock: Clock
  sources: Sources
  catalog: Catalog
  approvals: Approvals
  agents: Agents
  offers: Offers
  checks: Checks
  pauses: Pauses
  upstreams: Upstreams
}

/** A Tool by its model name at the combined endpoint, or by its native name at a Source endpoint. */
export interface Asked {
  agent: AgentRecord
  name: string
  source: SourceRecord | undefined
}

/** What admission had to go on at one moment. */
export interface Moment {
  at: Instant
  route: Route | undefined
  tool: CatalogEntry | undefined
  /** The Tool is in no catalog, but was listed to a client session. Not known for the past. */
  sessionOnly?: boolean
  facts: AdmissionFacts
  ruling: Ruling
  /** The command runs only with what a client gives it, so it is not checked without one. */
  needsClient?: boolean
  /** Why the Source's latest Check had failed, if it had. */
  failure: Failure | undefined
  /** The Source is a Tool Host whose program was not running, so an admitted Call was not sent. */
  hostStopped: boolean
}

export function presentMoment(deps: MomentDeps, { agent, name, source }: Asked): Moment {
  const at = deps.clock.now()
  const route = source ? { source, nativeName: name } : deps.offers.resolve(agent, name)
  const retained = route && deps.catalog.toolsOf(route.source).get(route.nativeName)
  const tool = source && route ? findListed(deps.catalog, route) : retained
  const paused = route !== undefined && deps.pauses.isPaused(route, at)
  const ruling = presentRuling(deps, agent.id, tool)
  return {
    at,
    route,
    tool,
    ruling,
    sessionOnly: tool !== retained,
    needsClient: route !== undefined && deps.checks.needsClient(route.source),
    facts: {
      ...factsOf(deps.approvals, agent, route, tool, at, source !== undefined),
      paused,
      ...ruling.facts,
    },
    failure: route && readFailureAt(deps.db, route.source.id, at),
    hostStopped: route?.source.kind === 'sdk' && !deps.upstreams.hasAddress(route.source),
  }
}

interface StateRow {
  name: string
  status: SourceStatus
  enabled: number
  calls_allowed: number
  review_changes: number
}

/** The Source's record as it stood, as far as admission and naming read it. */
function sourceAt({ db }: MomentDeps, source: SourceRecord, at: Instant): SourceRecord | undefined {
  const state = db
    .prepare<[string, Instant], StateRow>(
      'SELECT * FROM source_states WHERE source_id = ? AND at <= ? ORDER BY at DESC, id DESC LIMIT 1',
    )
    .get(source.id, at)
  if (!state) return undefined
  const check = db
    .prepare<[string, Instant], { at: Instant; toolCount: number; versionId: number }>(
      `SELECT finished_at AS at, tool_count AS toolCount, version_id AS versionId FROM checks
       WHERE source_id = ? AND finished_at <= ? AND version_id IS NOT NULL
       ORDER BY finished_at DESC, id DESC LIMIT 1`,
    )
    .get(source.id, at)
  const { checksBefore } = readDroppedHistory(db, source.id)
  const isVersionKept = db.prepare('SELECT 1 FROM catalog_versions WHERE id = ?')
  if (
    state.status !== 'forgotten' &&
    (at < checksBefore || (check && !isVersionKept.get(check.versionId)))
  ) {
    throw new ToolwatchError(
      'invalid_input',
      `There is no record of "${source.name}" at that time: its history outgrew ${HISTORY_SIZE}, and the oldest part was dropped.`,
    )
  }
  return {
    ...source,
    name: state.name,
    status: state.status,
    options: {
      ...source.options,
      enabled: state.enabled === 1,
      calls_allowed: state.calls_allowed === 1,
      review_changes: state.review_changes === 1,
    },
    observed:
      check && state.status !== 'forgotten'
        ? { ...check, hash: '', fingerprint: '', compatibleCount: 0 }
        : undefined,
  }
}

function toolsOf({ db }: MomentDeps, source: SourceRecord): CatalogEntry[] {
  const stored = source.observed ? readVersion(db, source.observed.versionId) : []
  return stored.map((tool) => Object.assign(tool, { source }))
}

function routeAt(deps: MomentDeps, { agent, name, source }: Asked, at: Instant): Route | undefined {
  const [listed] = source
    ? [{ source_id: source.id, native_name: name }]
    : deps.offers.history.rows({ agent_id: agent.id, model_name: name }, at)
  const sources = deps.sources
    .ever()
    .filter(({ id }) => !listed || id === listed.source_id)
    .flatMap((one) => sourceAt(deps, one, at) ?? [])
  if (listed) return sources[0] && { source: sources[0], nativeName: listed.native_name }
  return namesOf(sources.flatMap((one) => toolsOf(deps, one))).tools.get(name)
}

/** The same facts, from the history tables. */
export async function pastMoment(deps: MomentDeps, asked: Asked, at: Instant): Promise<Moment> {
  const route = routeAt(deps, asked, at)
  const tool =
    route && toolsOf(deps, route.source).find(({ nativeName }) => nativeName === route.nativeName)
  const key = { source_id: route?.source.id ?? '', native_name: route?.nativeName ?? '' }
  const approved = deps.approvals.history.rows({ ...key, type: 'tool' }, at)
  const approvals = {
    isAwaiting: ({ source, definitionId }: CatalogEntry): boolean =>
      source.options.review_changes && !approved.some((row) => row.definition_id === definitionId),
  }
  const agent = { id: asked.agent.id, ...deps.agents.grantsOf(asked.agent, at) }
  const pause = deps.db
    .prepare(
      'SELECT 1 FROM pauses WHERE source_id = @source_id AND native_name = @native_name AND since <= @at AND until > @at',
    )
    .get({ ...key, at })
  const failure = route && readFailureAt(deps.db, route.source.id, at)
  const ruling = await pastRuling(deps, agent.id, tool, at)
  return {
    at,
    route,
    tool,
    ruling,
    facts: {
      ...factsOf(approvals, agent, route, tool, at, asked.source !== undefined),
      paused: pause !== undefined,
      ...ruling.facts,
    },
    failure,
    // A Tool Host is checked as soon as it stops or starts.
    hostStopped: route?.source.kind === 'sdk' && failure?.stage === 'connect',
  }
}
