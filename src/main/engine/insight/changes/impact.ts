import type { Database } from 'better-sqlite3'
import type { Impact, Reliability } from '../../../../shared/contract/history.ts'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Instant } from '../../../../shared/domain.ts'
import { DAY, timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { assignModelNames, type NamedTool } from '../../tenant/naming/index.ts'
import { diffVersions, IS_COMPATIBLE, versionsOf, type VersionRow } from './versions.ts'

export interface ImpactDeps {
  db: Database
  clock: Clock
  invoke: Invoke
}

/** How much of each version's time in force is compared. */
const COMPARED_MS = 7 * DAY

interface SourceThen extends Omit<NamedTool, 'nativeName'> {
  version: number | null
}

export async function impactOf(
  deps: ImpactDeps,
  sourceId: string,
  from: VersionRow,
  to: VersionRow,
): Promise<Impact> {
  const { db } = deps
  const { tools, items } = await diffVersions(db, { from, to })
  const changed = tools.map((tool) => tool.native_tool_name)
  const versions = versionsOf(db, sourceId)
  const endOf = (version: VersionRow): Instant =>
    versions.findLast(({ id }) => id > version.id)?.at ?? deps.clock.now() + 1
  return {
    agents: affectedAgents(db, sourceId, changed, items.length, to.at),
    renamed: await renamedTools(db, sourceId, from, to),
    before: await reliability(
      deps,
      sourceId,
      Math.max(from.at, endOf(from) - COMPARED_MS),
      endOf(from),
    ),
    after: await reliability(deps, sourceId, to.at, Math.min(endOf(to), to.at + COMPARED_MS)),
  }
}

/** Only Tools have switches, so any other change reaches each Agent that held the Source. */
function affectedAgents(
  db: Database,
  source: string,
  tools: string[],
  otherCount: number,
  at: Instant,
): Impact['agents'] {
  const holds = 'since <= @at AND (until IS NULL OR until > @at)'
  return db
    .prepare<[object], Impact['agents'][number]>(
      `SELECT id, name FROM agents
       WHERE id IN (SELECT agent_id FROM assignments WHERE source_id = @source AND ${holds})
         AND @count > (
           SELECT count(*) FROM switched_off WHERE agent_id = agents.id AND source_id = @source
             AND ${holds} AND native_name IN (SELECT value FROM json_each(@tools)))
       ORDER BY name COLLATE NOCASE`,
    )
    .all({ source, at, tools: JSON.stringify(tools), count: tools.length + otherCount })
}

/** Names the whole Tenant twice as it stood when `to` arrived: with this Source at either version. */
async function renamedTools(
  db: Database,
  sourceId: string,
  from: VersionRow,
  to: VersionRow,
): Promise<Impact['renamed']> {
  const latest = (table: string): string =>
    `(SELECT max(id) FROM ${table} WHERE source_id = sources.id AND at <= @at)`
  const sources = db
    .prepare<[object], SourceThen>(
      `SELECT kind, sources.id AS sourceId, state.name AS sourceName,
         ${latest('catalog_versions')} AS version
       FROM sources JOIN source_states state ON state.id = ${latest('source_states')}
       WHERE state.status != 'forgotten'`,
    )
    .all({ at: to.at })
  const compatible = db
    .prepare<[number | null], string>(
      `SELECT native_name FROM catalog_tools t WHERE version_id = ? AND ${IS_COMPATIBLE}`,
    )
    .pluck()
  const toolsOf = ({ kind, sourceId: id, sourceName, version }: SourceThen): NamedTool[] =>
    compatible.all(version).map((nativeName) => ({ kind, sourceId: id, sourceName, nativeName }))

  const own = sources.find((source) => source.sourceId === sourceId)
  if (!own) return []
  const others = (await mapInSlices(sources, (each) => (each === own ? [] : toolsOf(each)))).flat()
  const [before = [], after = []] = await mapInSlices([from, to], ({ id }) => {
    const tools = [...others, ...toolsOf({ ...own, version: id })]
    const names = assignModelNames(tools)
    return tools.map((tool, at) => ({ tool, name: names[at]?.name ?? '' }))
  })
  const ownBefore = new Map(before.slice(others.length).map((old) => [old.tool.nativeName, old]))
  return after.flatMap(({ tool, name }, at) => {
    const old = at < others.length ? before[at] : ownBefore.get(tool.nativeName)
    if (!old || old.name === name) return []
    const { sourceId: source_id, sourceName: source_name, nativeName: native_tool_name } = tool
    return [{ source_id, source_name, native_tool_name, before: old.name, after: name }]
  })
}

async function reliability(
  deps: ImpactDeps,
  source: string,
  start: Instant,
  end: Instant,
): Promise<Reliability> {
  const period = { since: timestamp(start), until: timestamp(end) }
  if (end <= start) return { ...period, succeeded: 0, failed: 0, confirmed_success_rate: null }
  const { total } = await deps.invoke('analytics.query', { source, ...period })
  const { succeeded, failed, confirmed_success_rate } = total
  return { ...period, succeeded, failed, confirmed_success_rate }
}
