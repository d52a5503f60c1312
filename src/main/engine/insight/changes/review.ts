import type { AwaitingTool } from '../../../../shared/contract/history.ts'
import type { Output } from '../../../../shared/contract/index.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { CatalogEntry, Catalog } from '../../tenant/catalog/catalog.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { toolChange } from './diff/tool-change.ts'
import { shownDefinition } from './shown-definition.ts'

export interface ReviewDeps {
  catalog: Catalog
  approvals: Approvals
  upstreams: Upstreams
  masker: Masker
}

function approvedJson({ approvals, catalog }: ReviewDeps, tool: CatalogEntry): string | undefined {
  const id = approvals.approvedDefinition(tool.source, tool.nativeName)
  return id === undefined ? undefined : catalog.definitions.json(id)
}

function whoGets(
  { catalog, masker, upstreams }: ReviewDeps,
  { source, nativeName, definitionId }: CatalogEntry,
): Pick<AwaitingTool, 'in_catalog' | 'listed_to'> {
  const has = (tools?: ReadonlyMap<string, CatalogEntry>): boolean =>
    tools?.get(nativeName)?.definitionId === definitionId
  if (has(catalog.toolsOf(source))) return { in_catalog: true, listed_to: [] }
  const sessions = upstreams.running(source).flatMap((it) => (has(it.tools) ? [...it.holders] : []))
  const listed_to = sessions.map(({ agent, launch }) => ({
    agent_name: agent.name,
    folder: launch ? masker.mask(launch.folder) : null,
  }))
  return { in_catalog: false, listed_to }
}

/** An order that stays as sessions come and go. */
function byNameThenAge(a: CatalogEntry, b: CatalogEntry): number {
  return a.nativeName.localeCompare(b.nativeName) || a.definitionId - b.definitionId
}

/** Each Tool against its last approved definition, however many versions ago that was. */
export async function reviewQueue(deps: ReviewDeps, source: SourceRecord): Promise<AwaitingTool[]> {
  const { definitions } = deps.catalog
  const awaiting = deps.approvals.awaiting(source).toSorted(byNameThenAge)
  const tools = await mapInSlices(awaiting, (tool) => {
    const { nativeName: name, definitionId, reasons } = tool
    const approved = approvedJson(deps, tool)
    const change = toolChange(
      name,
      approved === undefined ? undefined : { name, json: approved, compatible: undefined },
      { name, json: definitions.json(definitionId), compatible: reasons.length === 0 },
    )
    return { ...change, definition_hash: definitions.hash(definitionId), ...whoGets(deps, tool) }
  })
  return tools.toSorted((a, b) => Number(b.breaking) - Number(a.breaking))
}

export function reviewDefinitions(
  deps: ReviewDeps,
  source: SourceRecord,
  nativeName: string,
  hash: string | undefined,
): Output<'history.reviewDefinitions'> {
  const { definitions } = deps.catalog
  const found = deps.approvals.find(source, nativeName, hash)
  const tool = found.find((one) => deps.approvals.isAwaiting(one)) ?? found[0]
  return {
    before: shownDefinition(approvedJson(deps, tool)),
    after: shownDefinition(definitions.json(tool.definitionId)),
  }
}
