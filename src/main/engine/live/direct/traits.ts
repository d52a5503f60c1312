import { judgeTool } from '../../tenant/compatibility/judge-tool.ts'
import { readTraits, type ToolTraits } from '../../tenant/compatibility/traits.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { ListedTool, Listing } from '../../upstream/types.ts'
import { judgingContext } from '../checks/summary.ts'

const UNLISTED = readTraits('{}', { reasons: [], warnings: [] })
const known = new WeakMap<ListedTool, ToolTraits>()

/** Only the Tool that is called is judged. Throws `CheckFailure` where a Check would fail. */
export function traitsIn(listing: Listing, name: string, source: SourceRecord): ToolTraits {
  const tool = listing.tools.find((each) => each.name === name)
  if (!tool) return UNLISTED
  let traits = known.get(tool)
  if (!traits) {
    const context = judgingContext(source.options.contract, source.target, listing)
    known.set(tool, (traits = readTraits(tool.json, judgeTool(name, tool.json, context))))
  }
  return traits
}
