import { CLIENT_IDS } from '../../../../shared/client-ids.ts'
import type { FitReport, ToolFit } from '../../../../shared/contract/fit.ts'
import type { ParsedInput } from '../../../../shared/contract/index.ts'
import { PROVIDERS } from '../../../../shared/providers.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Offers } from '../../tenant/offers/offers.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { SEARCH_MODE_TOOLS } from '../../tenant/tool-search/mode-tools.ts'
import { itemCosts, type ItemCostDeps } from './item-costs.ts'
import { checkLimits } from './limits.ts'
import type { MeasuredTool, Meter } from './meter.ts'
import { providerFindings } from './providers.ts'

export interface FitDeps extends ItemCostDeps {
  sources: Sources
  catalog: Catalog
  agents: Agents
  offers: Offers
}

const COSTLIEST = 5

function totalOf(tools: MeasuredTool[]): { tool_count: number; tokens: number } {
  return { tool_count: tools.length, tokens: tools.reduce((sum, { tokens }) => sum + tokens, 0) }
}

function byCost(a: { tokens: number }, b: { tokens: number }): number {
  return b.tokens - a.tokens
}

/** With only the refusals, unless `meter` is given to make every finding. */
export function toolFit(deps: FitDeps, measured: MeasuredTool, meter?: Meter): ToolFit {
  const { tool, tokens, refusals } = measured
  return {
    source_id: tool.source.id,
    source_name: tool.source.name,
    native_tool_name: tool.nativeName,
    model_tool_name: deps.catalog.nameOf(tool)?.name ?? null,
    tokens,
    findings: meter ? providerFindings(meter.definitionOf(tool).inputSchema) : refusals,
  }
}

function providerCounts(tools: MeasuredTool[]): FitReport['providers'] {
  return PROVIDERS.map((provider) => {
    const objected = tools.filter(({ objecting }) => objecting.includes(provider))
    const refused = objected.filter(({ refusals }) =>
      refusals.some(({ providers }) => providers.includes(provider)),
    ).length
    return { provider, refused, adapted: objected.length - refused }
  })
}

export async function fitReport(
  deps: FitDeps,
  meter: Meter,
  input: ParsedInput<'fit.report'>,
): Promise<FitReport> {
  const { agents, catalog, offers, sources } = deps
  const agent = input.agent === undefined ? undefined : agents.find(input.agent)
  const only = input.source === undefined ? undefined : sources.find(input.source)
  const client = input.client ?? CLIENT_IDS.find((id) => id === agent?.client) ?? null
  const candidates = agent
    ? offers.offered(agent).tools
    : catalog.all(only ? [only] : sources.live())
  const tools = candidates.filter(
    ({ source, reasons }) => (only ?? source) === source && reasons.length === 0,
  )

  const measured = (await meter.measure(tools)).toSorted(byCost)
  const searchTokens = await meter.tokensOf(SEARCH_MODE_TOOLS)
  const listed = agent?.searchMode
    ? SEARCH_MODE_TOOLS.map(({ name, description }) => ({
        name,
        descriptionLength: description.length,
      }))
    : measured.map(({ tool, descriptionLength }) => ({
        name: catalog.nameOf(tool)?.name ?? '',
        descriptionLength,
      }))
  const all = input.detail === 'all'
  const shown = measured.filter(({ refusals }, at) => all || at < COSTLIEST || refusals.length > 0)
  const total = totalOf(measured)
  const held = agent ? offers.sourcesOf(agent) : only ? [only] : sources.live()
  const items = await itemCosts(
    deps,
    meter,
    held.filter((source) => (only ?? source) === source),
    agent,
  )
  return {
    estimate: true,
    client,
    ...total,
    listed: agent?.searchMode ? { tool_count: listed.length, tokens: searchTokens } : total,
    search_mode_tokens: searchTokens,
    sources: [...Map.groupBy(measured, ({ tool }) => tool.source)]
      .map(([{ id, name }, own]) => ({ source_id: id, source_name: name, ...totalOf(own) }))
      .toSorted(byCost),
    items,
    total_tokens: items.reduce((sum, { tokens }) => sum + tokens, total.tokens),
    limits: checkLimits(client, listed),
    providers: providerCounts(measured),
    tools: await mapInSlices(shown, (each) => toolFit(deps, each, all ? meter : undefined)),
  }
}
