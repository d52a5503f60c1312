import { hash } from 'node:crypto'
import { canonicalJson } from '../../../../mcp/json.ts'
import { CONTRACTS } from '../../../../shared/limits.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { ListedTool } from '../../upstream/types.ts'
import { isOverNested, readDefinition } from './definition.ts'
import { judgeTool } from './judge-tool.ts'
import type { JudgedTool, JudgingContext } from './verdict.ts'

/**
 * One verdict for each native name, in the order of the list. Throws `CheckFailure` when a Tool
 * exceeds a limit that fails the whole Check under the contract.
 */
export async function judgeCatalog(
  tools: ListedTool[],
  context: JudgingContext,
): Promise<JudgedTool[]> {
  const judged = await mapInSlices(tools, (tool) => judgeTool(nameOf(tool), tool.json, context))
  const repeated = new Map<string, Set<string>>()
  const byName = new Map<string, JudgedTool>()
  await mapInSlices(judged, (tool) => {
    const other = byName.get(tool.name)
    // Which of them is kept must not depend on the order of the list.
    if (!other || tool.json < other.json) byName.set(tool.name, tool)
    if (!other || other.json === tool.json) return
    const contents = repeated.get(tool.name) ?? new Set([contentOf(other.json)])
    repeated.set(tool.name, contents.add(contentOf(tool.json)))
  })
  return [...byName.values()].map((tool) =>
    withDuplicates(tool, context, repeated.get(tool.name)?.size),
  )
}

/** An entry without a name stays visible, under a name that lasts as long as its content. */
function nameOf({ name, json }: ListedTool): string {
  return name?.toWellFormed() ?? `(unnamed ${hash('sha256', json).slice(0, 12)})`
}

function contentOf(json: string): string {
  return isOverNested(json) ? json : canonicalJson(readDefinition(json))
}

/** No client rejects a list over this, so a Source endpoint offers the definition that is kept. */
function withDuplicates(tool: JudgedTool, context: JudgingContext, definitions = 1): JudgedTool {
  if (definitions === 1) return tool
  const message = `The Source lists this name with ${definitions} different definitions.`
  const unless = CONTRACTS[context.contract].relaysAll ? 'source_endpoint' : 'extended_contract'
  return {
    ...tool,
    reasons: [{ code: 'duplicate_name', pointer: '/name', message, unless }, ...tool.reasons],
  }
}
