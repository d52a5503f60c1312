import type { Database } from 'better-sqlite3'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import { History } from '../../base/store/history.ts'
import { durably } from '../../base/store/open.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Sources } from '../sources/sources.ts'
import type { CatalogEntry, Catalog } from './catalog.ts'
import type { VersionTool } from './versions.ts'

interface ApprovalsDeps {
  db: Database
  clock: Clock
  events: Events
  sources: Sources
  catalog: Catalog
}

/** Stands in an approval for a Tool that is withheld whatever its definition. */
const NO_DEFINITION = 0

type Approved = Pick<VersionTool, 'nativeName' | 'definitionId'>

type ApprovalRow = ReturnType<History<'approvals'>['rows']>[number]

function keyOf({ nativeName, definitionId }: Approved): string {
  return `${definitionId} ${nativeName}`
}

/**
 * Under *review changes*, the definitions that may be offered. A Tool has several when the server
 * defines it differently for different clients or folders.
 */
export class Approvals {
  readonly history: History<'approvals'>
  readonly #deps: ApprovalsDeps
  /** By native name, the ids of its definitions, the latest approved last. */
  readonly #approved = new Map<SourceRecord, Map<string, number[]>>()

  constructor(deps: ApprovalsDeps) {
    this.#deps = deps
    this.history = new History(deps.db, 'approvals')
    deps.sources.saving.on(({ source, before, after }) => {
      if (after.options.review_changes && !before.options.review_changes) {
        this.approve(source, this.present(source))
      }
    })
  }

  /** The id of the definition last approved under this name. */
  approvedDefinition(source: SourceRecord, nativeName: string): number | undefined {
    const id = this.#of(source).get(nativeName)?.at(-1)
    return id === NO_DEFINITION ? undefined : id
  }

  #of(source: SourceRecord): Map<string, number[]> {
    let approved = this.#approved.get(source)
    if (approved) return approved
    approved = new Map()
    for (const { native_name, definition_id } of this.history.rows({ source_id: source.id })) {
      approved.set(native_name, [...(approved.get(native_name) ?? []), definition_id])
    }
    this.#approved.set(source, approved)
    return approved
  }

  isAwaiting({ source, nativeName, definitionId }: CatalogEntry): boolean {
    return (
      source.options.review_changes && !this.#of(source).get(nativeName)?.includes(definitionId)
    )
  }

  /** Each definition that the Source gives now, once: the catalog's, then those that only sessions get. */
  present(source: SourceRecord): CatalogEntry[] {
    const { catalog } = this.#deps
    const tools = [...catalog.all([source]), ...catalog.sessionLists.present(source)]
    return [...Map.groupBy(tools, keyOf).values()].flatMap((same) => same.slice(0, 1))
  }

  /** The present definitions of one name, or the one that has this hash. Never none. */
  find(source: SourceRecord, nativeName: string, hash?: string): [CatalogEntry, ...CatalogEntry[]] {
    const { catalog } = this.#deps
    const listed = catalog.sessionLists.present(source).filter((it) => it.nativeName === nativeName)
    const isRetained = listed.length === 0 || catalog.toolsOf(source).has(nativeName)
    const named = isRetained ? [catalog.find(source, nativeName), ...listed] : listed
    const [first, ...others] = named.filter(
      (tool) => hash === undefined || hash === catalog.definitions.hash(tool.definitionId),
    )
    if (first) return [first, ...others]
    const message = `"${nativeName}" has changed again since you looked. Review its new definition.`
    throw new ToolwatchError('invalid_input', message)
  }

  awaiting(source: SourceRecord): CatalogEntry[] {
    if (!source.options.review_changes) return []
    return this.present(source).filter((tool) => this.isAwaiting(tool))
  }

  /** Undefined when there is no review, or nothing to review yet. */
  approvedHashes(source: SourceRecord): string[] | undefined {
    if (!source.options.review_changes) return undefined
    if (!source.observed) return this.#expected(source)
    const ids = [...this.#of(source).values()].flat().filter((id) => id !== NO_DEFINITION)
    return ids.map((id) => this.#deps.catalog.definitions.hash(id)).sort()
  }

  /** Limits what the first Check approves to the definitions with these hashes. */
  expect(source: SourceRecord, hashes: readonly string[]): void {
    const { db } = this.#deps
    const insert = db.prepare('REPLACE INTO imported_approvals VALUES (?, ?)')
    durably(db, () => insert.run(source.id, JSON.stringify(hashes)))
  }

  #expected({ id }: SourceRecord): string[] | undefined {
    const json = this.#deps.db
      .prepare<[string], string>('SELECT hashes_json FROM imported_approvals WHERE source_id = ?')
      .pluck()
      .get(id)
    return json === undefined ? undefined : (JSON.parse(json) as string[])
  }

  /** Review that was turned on before any Check starts from the first catalog. */
  approveFirst(source: SourceRecord, tools: readonly Approved[]): void {
    const { catalog, db } = this.#deps
    const known = this.#of(source)
    const hashes = this.#expected(source)
    const expected = hashes && new Set(hashes)
    const isTrusted = ({ nativeName, definitionId }: Approved): boolean =>
      !known.get(nativeName)?.includes(NO_DEFINITION) &&
      (expected?.has(catalog.definitions.hash(definitionId)) ?? true)
    this.approve(source, tools.filter(isTrusted))
    db.prepare('DELETE FROM imported_approvals WHERE source_id = ?').run(source.id)
  }

  withhold(source: SourceRecord, nativeNames: readonly string[]): void {
    const tools = nativeNames.map((nativeName) => ({ nativeName, definitionId: NO_DEFINITION }))
    this.#replace(source, tools, [])
  }

  /** Earlier approvals of these names end, except of definitions that some client still gets. */
  approve(source: SourceRecord, tools: readonly Approved[]): void {
    const { catalog } = this.#deps
    this.#replace(source, tools, [...catalog.all([source]), ...catalog.sessionLists.all(source)])
  }

  #replace(source: SourceRecord, tools: readonly Approved[], kept: readonly Approved[]): void {
    const { db, clock, events } = this.#deps
    const now = clock.now()
    const added = new Map(tools.map((tool) => [keyOf(tool), tool]))
    const staying = new Set(kept.map(keyOf)).difference(added)
    const earlier = [...new Set(tools.map((tool) => tool.nativeName))].flatMap((nativeName) =>
      (this.#of(source).get(nativeName) ?? []).map((definitionId) => ({
        nativeName,
        definitionId,
      })),
    )
    const rowOf = (tool: Approved): ApprovalRow => ({
      source_id: source.id,
      native_name: tool.nativeName,
      definition_id: tool.definitionId,
    })
    durably(db, () => {
      this.history.end(earlier.filter((tool) => !staying.has(keyOf(tool))).map(rowOf), now)
      this.history.begin([...added.values()].map(rowOf), now)
    })
    this.#approved.delete(source)
    events.changed('catalog')
    events.changed('sources')
  }
}
