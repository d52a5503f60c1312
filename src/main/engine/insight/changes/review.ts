import type { Output } from '../../../../shared/contract/index.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { CatalogEntry, Catalog } from '../../tenant/catalog/catalog.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { toolChange } from './diff/tool-change.ts'
import { shownDefinition } from './shown-definition.ts'

export interface ReviewDeps {
  catalog: Catalog
  approvals: Approvals
}

function approvedJson({ approvals, catalog }: ReviewDeps, tool: CatalogEntry): string | undefined {
  const id = approvals.approvedDefinition(tool.source, tool.nativeName)
  return id === undefined ? undefined : catalog.definitions.json(id)
}

/** Each Tool against its last approved definition, however many versions ago that was. */
export async function reviewQueue(
  deps: ReviewDeps,
  source: SourceRecord,
): Promise<Output<'history.review'>['tools']> {
  const { definitions } = deps.catalog
  const tools = await mapInSlices(deps.approvals.awaiting(source), (tool) => {
    const { nativeName: name, definitionId, reasons } = tool
    const approved = approvedJson(deps, tool)
    const change = toolChange(
      name,
      approved === undefined ? undefined : { name, json: approved, compatible: undefined },
      { name, json: definitions.json(definitionId), compatible: reasons.length === 0 },
    )
    return { ...change, definition_hash: definitions.hash(definitionId) }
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
