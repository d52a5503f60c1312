import type { Database } from 'better-sqlite3'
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

/** Under *review changes*, the one definition of each Tool that may be offered. */
export class Approvals {
  readonly history: History<'approvals'>
  readonly #deps: ApprovalsDeps
  readonly #approved = new Map<SourceRecord, Map<string, number>>()

  constructor(deps: ApprovalsDeps) {
    this.#deps = deps
    this.history = new History(deps.db, 'approvals')
    deps.sources.saving.on(({ source, before, after }) => {
      if (after.options.review_changes && !before.options.review_changes) {
        this.approve(source, deps.catalog.all([source]))
      }
    })
  }

  /** The id of the definition last approved under this name. */
  approvedDefinition(source: SourceRecord, nativeName: string): number | undefined {
    const id = this.#of(source).get(nativeName)
    return id === NO_DEFINITION ? undefined : id
  }

  #of(source: SourceRecord): Map<string, number> {
    let approved = this.#approved.get(source)
    if (!approved) {
      const rows = this.history.rows({ source_id: source.id })
      approved = new Map(rows.map((row) => [row.native_name, row.definition_id]))
      this.#approved.set(source, approved)
    }
    return approved
  }

  isAwaiting({ source, nativeName, definitionId }: CatalogEntry): boolean {
    return (
      source.options.review_changes && this.approvedDefinition(source, nativeName) !== definitionId
    )
  }

  awaiting(source: SourceRecord): CatalogEntry[] {
    if (!source.options.review_changes) return []
    return this.#deps.catalog.all([source]).filter((tool) => this.isAwaiting(tool))
  }

  /** Undefined when there is no review, or nothing to review yet. */
  approvedHashes(source: SourceRecord): string[] | undefined {
    if (!source.options.review_changes) return undefined
    if (!source.observed) return this.#expected(source)
    const ids = [...this.#of(source).values()].filter((id) => id !== NO_DEFINITION)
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
      known.get(nativeName) !== NO_DEFINITION &&
      (expected?.has(catalog.definitions.hash(definitionId)) ?? true)
    this.approve(source, tools.filter(isTrusted))
    db.prepare('DELETE FROM imported_approvals WHERE source_id = ?').run(source.id)
  }

  withhold(source: SourceRecord, nativeNames: readonly string[]): void {
    this.approve(
      source,
      nativeNames.map((nativeName) => ({ nativeName, definitionId: NO_DEFINITION })),
    )
  }

  approve(source: SourceRecord, tools: readonly Approved[]): void {
    const { db, clock, events } = this.#deps
    const now = clock.now()
    const definitions = new Map(tools.map((tool) => [tool.nativeName, tool.definitionId]))
    const key = (name: string): { source_id: string; native_name: string } => ({
      source_id: source.id,
      native_name: name,
    })
    durably(db, () => {
      this.history.end([...definitions.keys()].map(key), now)
      this.history.begin(
        [...definitions].map(([name, id]) => ({ ...key(name), definition_id: id })),
        now,
      )
    })
    this.#approved.delete(source)
    events.changed('catalog')
    events.changed('sources')
  }
}
