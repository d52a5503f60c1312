import { DEFINITION_TYPES } from '../../../../shared/catalog-items.ts'
import type { Awaiting } from '../../../../shared/contract/history.ts'
import type { Output, ParsedInput } from '../../../../shared/contract/index.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { Checks } from '../../live/checks/checks.ts'
import type { Lease } from '../../live/upstreams/lease.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import type { Approvals, Reviewed } from '../../tenant/catalog/approvals.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import { shownDefinition } from './shown-definition.ts'

export interface ReviewDeps {
  catalog: Catalog
  approvals: Approvals
  checks: Checks
  upstreams: Upstreams
  masker: Masker
}

function approvedJson(deps: ReviewDeps, source: SourceRecord, entry: Reviewed): string | undefined {
  const id = deps.approvals.approvedDefinitions(source, entry).at(-1)
  return id === undefined ? undefined : deps.catalog.definitions.json(id)
}

function whoGets(
  { catalog, checks, masker, upstreams }: ReviewDeps,
  source: SourceRecord,
  { type = 'tool', nativeName, definitionId }: Reviewed,
): Pick<Awaiting, 'in_catalog' | 'listed_to'> {
  const isIt = (entry?: Reviewed): boolean =>
    entry?.definitionId === definitionId && entry.nativeName === nativeName
  const inCatalog =
    type === 'tool'
      ? isIt(catalog.toolsOf(source).get(nativeName))
      : catalog.itemsOf(source, type).some(isIt)
  if (inCatalog) return { in_catalog: true, listed_to: [] }
  const has = (lease: Lease): boolean | undefined =>
    type === 'tool' ? isIt(lease.tools?.get(nativeName)) : checks.itemsOf(lease, type)?.some(isIt)
  const sessions = upstreams.running(source).flatMap((it) => (has(it) ? [...it.holders] : []))
  const listed_to = sessions.map(({ agent, launch }) => ({
    agent_name: agent.name,
    folder: launch ? masker.mask(launch.folder) : null,
  }))
  return { in_catalog: false, listed_to }
}

/** An order that stays as sessions come and go. */
function byNameThenAge(a: Reviewed, b: Reviewed): number {
  const rank = ({ type = 'tool' }: Reviewed): number => DEFINITION_TYPES.indexOf(type)
  return (
    rank(a) - rank(b) || a.nativeName.localeCompare(b.nativeName) || a.definitionId - b.definitionId
  )
}

/** Each against its last approved definition, however many versions ago that was. */
export async function reviewQueue(
  deps: ReviewDeps,
  source: SourceRecord,
): Promise<Output<'history.review'>> {
  const { byType, changeOf } = await import('./diff/index.ts')
  const { definitions } = deps.catalog
  const awaiting = deps.approvals.awaiting(source).toSorted(byNameThenAge)
  const changes = await mapInSlices(awaiting, (entry) => {
    const { type = 'tool', nativeName: name, definitionId, reasons = [] } = entry
    const approved = approvedJson(deps, source, entry)
    const change = changeOf(
      { type, name },
      approved === undefined ? undefined : { name, json: approved },
      { name, json: definitions.json(definitionId), compatible: reasons.length === 0 },
    )
    return {
      ...change,
      definition_hash: definitions.hash(definitionId),
      ...whoGets(deps, source, entry),
    }
  })
  return byType(changes)
}

export function reviewDefinitions(
  deps: ReviewDeps,
  source: SourceRecord,
  wanted: Omit<ParsedInput<'history.reviewDefinitions'>, 'source'>,
): Output<'history.reviewDefinitions'> {
  const { approvals, catalog } = deps
  const found = approvals.find(source, [wanted])
  const entry = found.find((one) => approvals.isAwaiting({ ...one, source })) ?? found[0]
  return {
    before: shownDefinition(wanted.type, entry && approvedJson(deps, source, entry)),
    after: shownDefinition(wanted.type, entry && catalog.definitions.json(entry.definitionId)),
  }
}
