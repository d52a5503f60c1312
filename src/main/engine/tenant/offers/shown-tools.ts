import type { Tool } from '../../../../shared/contract/tools.ts'
import type { Instant } from '../../../../shared/domain.ts'
import type { Catalog, CatalogEntry } from '../catalog/catalog.ts'
import { toolView, type ToolViewDeps } from '../catalog/view.ts'
import { byName } from '../names.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Route } from './offers.ts'
import type { RepairedResults } from './repaired-results.ts'

export interface ShownToolDeps extends ToolViewDeps {
  repairedResults: RepairedResults
}

export function isInCatalog(catalog: Catalog, { source, nativeName }: CatalogEntry): boolean {
  return catalog.toolsOf(source).has(nativeName)
}

/** Tools that are in no catalog, and that these servers have lately listed to a client session. */
export function sessionOnlyTools(
  catalog: Catalog,
  sources: readonly SourceRecord[],
): CatalogEntry[] {
  return sources.flatMap((source) => {
    const listed = catalog.sessionLists.present(source).filter((it) => !isInCatalog(catalog, it))
    return [...new Map(listed.map((tool) => [tool.nativeName, tool])).values()]
  })
}

/** The Tool in its catalog, or else as a client session was listed it. */
export function findListed(
  catalog: Catalog,
  { source, nativeName }: Route,
): CatalogEntry | undefined {
  return (
    catalog.toolsOf(source).get(nativeName) ??
    sessionOnlyTools(catalog, [source]).find((tool) => tool.nativeName === nativeName)
  )
}

/** By Source name, then native name, as in the catalogs. */
export function withSessionTools(
  listed: readonly CatalogEntry[],
  sessionOnly: readonly CatalogEntry[],
): readonly CatalogEntry[] {
  if (sessionOnly.length === 0) return listed
  return [...listed, ...sessionOnly].toSorted(
    (a, b) => byName(a.source, b.source) || (a.nativeName < b.nativeName ? -1 : 1),
  )
}

/** A Tool's view, with what its Calls and sessions add to what its catalog says. */
export function fullToolView(deps: ShownToolDeps, tool: CatalogEntry, now: Instant): Tool {
  const view = toolView(deps, tool, now)
  const warning = deps.repairedResults.warningOn(tool, now)
  if (warning) view.warnings.push(warning)
  if (view.state === 'active' && !isInCatalog(deps.catalog, tool)) view.state = 'source_only'
  return view
}
