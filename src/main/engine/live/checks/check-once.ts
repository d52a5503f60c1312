import type { Check } from '../../../../shared/contract/checks.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import type { ContractName } from '../../../../shared/domain.ts'
import type { ByItemType, ListedItem } from '../../tenant/catalog/items.ts'
import { describeTool } from '../../tenant/catalog/view.ts'
import { judgeCatalog } from '../../tenant/compatibility/index.ts'
import type { JudgedTool } from '../../tenant/compatibility/verdict.ts'
import { assignModelNames } from '../../tenant/naming/index.ts'
import { defaultContract } from '../../tenant/sources/source.ts'
import type { Environment } from '../../upstream/types.ts'
import { type Borrowed, unsavedUpstream } from '../../upstream/unsaved/index.ts'
import { itemsIn } from './listed-items.ts'
import { CheckReport, judgingContext, withoutCredentials } from './summary.ts'

/** A Check that needs no engine and stores nothing. Its Tools are named as if they were alone. */
export async function checkOnce(
  target: Target,
  contract: ContractName = defaultContract(target),
  env: Environment = process.env,
  borrowed: Borrowed = {},
): Promise<{ check: Check; judged: JudgedTool[]; items: ByItemType<ListedItem> }> {
  const { upstream, valid, masker, clock } = unsavedUpstream(target, contract, env, borrowed)
  const report = new CheckReport(clock, masker.mask)
  try {
    const listing = (report.listing = await upstream.list({ surface: contract === 'extended' }))
    const judged = await judgeCatalog(
      await withoutCredentials(listing.tools, masker),
      judgingContext(contract, valid, listing),
    )
    const summary = report.succeeded(judged.length)
    const tools = describeAlone(
      judged,
      summary.server?.name ?? 'server',
      Date.parse(summary.finished_at),
    )
    return { check: { ...summary, tools }, judged, items: itemsIn(listing, contract, masker) }
  } catch (error) {
    return { check: { ...report.failed(error), tools: [] }, judged: [], items: {} }
  } finally {
    await upstream.close()
  }
}

function describeAlone(judged: JudgedTool[], sourceName: string, at: number): Check['tools'] {
  const source = { id: 'unsaved', kind: 'mcp', name: sourceName } as const
  const compatible = judged.filter(({ reasons }) => reasons.length === 0)
  const names = assignModelNames(
    compatible.map(({ name }) => ({
      kind: source.kind,
      sourceId: source.id,
      sourceName,
      nativeName: name,
    })),
  )
  const nameOf = new Map(compatible.map((tool, index) => [tool, names[index]]))
  const observed = { at, toolCount: judged.length }
  return judged.map((tool) =>
    describeTool(
      {
        source,
        observed,
        nativeName: tool.name,
        verdict: tool,
        modelName: nameOf.get(tool),
        description: tool.description,
        policy: 'allowing',
        awaitingReview: false,
      },
      at,
    ),
  )
}
