import type { Output } from '../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../shared/errors.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import type { Core } from '../core.ts'
import { mapInSlices } from '../slices.ts'
import type { SourceRecord } from '../sources/source.ts'
import { toolChange } from './diff/tool-change.ts'
import { shownDefinition } from './shown-definition.ts'

function approvedJson({ approvals, catalog }: Core, tool: CatalogEntry): string | undefined {
  const id = approvals.approvedDefinition(tool.source, tool.nativeName)
  return id === undefined ? undefined : catalog.definitions.json(id)
}

/** Each Tool against its last approved definition, however many versions ago that was. */
export async function reviewQueue(
  core: Core,
  source: SourceRecord,
): Promise<Output<'history.review'>['tools']> {
  const { definitions } = core.catalog
  const tools = await mapInSlices(core.approvals.awaiting(source), (tool) => {
    const { nativeName: name, definitionId, reasons } = tool
    const approved = approvedJson(core, tool)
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
  core: Core,
  source: SourceRecord,
  nativeName: string,
  hash: string | undefined,
): Output<'history.reviewDefinitions'> {
  const { definitions } = core.catalog
  const tool = core.catalog.find(source, nativeName)
  if (hash !== undefined && hash !== definitions.hash(tool.definitionId)) {
    throw new ToolwatchError('not_found', `"${nativeName}" has changed again since it was listed.`)
  }
  return {
    before: shownDefinition(approvedJson(core, tool)),
    after: shownDefinition(definitions.json(tool.definitionId)),
  }
}
