import type { Database } from 'better-sqlite3'
import type { ItemType } from '../../../../shared/catalog-items.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { type Events, Signal } from '../../base/events.ts'
import { readDefinition } from '../compatibility/definition.ts'
import { readTraits, type ToolTraits } from '../compatibility/traits.ts'
import { assignModelNames } from '../naming/index.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Sources } from '../sources/sources.ts'
import { Definitions } from './definitions.ts'
import { type ByItemType, type CatalogItem, readItemRows } from './items.ts'
import { SessionLists } from './session-lists.ts'
import { type Surface, Surfaces } from './surfaces.ts'
import {
  type ListEntry,
  readVersion,
  type StoredTools,
  storeTools,
  type ToolRow,
  type VersionTool,
} from './versions.ts'

interface CatalogDeps {
  db: Database
  events: Events
  sources: Sources
}

/** A retained Tool. It never changes: a new catalog version brings new entries. */
export interface CatalogEntry extends VersionTool {
  source: SourceRecord
}

export interface VersionChange {
  source: SourceRecord
  versionId: number
  previousVersionId: number | undefined
}

interface ModelName {
  name: string
  note: string | null
}

interface Names {
  ofTool: Map<CatalogEntry, ModelName>
  tools: Map<string, CatalogEntry>
}

/** The retained catalog of every Source and its Tools' model names, read into memory on first use. */
export class Catalog {
  /** A Check has replaced a Source's catalog. */
  readonly replaced = new Signal<VersionChange>()
  readonly definitions: Definitions
  readonly surfaces: Surfaces
  readonly sessionLists: SessionLists
  readonly #deps: CatalogDeps
  readonly #tools = new Map<SourceRecord, Map<string, CatalogEntry>>()
  readonly #items = new Map<
    SourceRecord,
    { rows: ByItemType<ToolRow>; read: ByItemType<CatalogItem> }
  >()
  readonly #traits = new WeakMap<CatalogEntry, ToolTraits>()
  readonly #searchText = new WeakMap<CatalogEntry | CatalogItem, string>()
  #names: Names | undefined
  #preparing = 0

  constructor(deps: CatalogDeps) {
    this.#deps = deps
    this.definitions = new Definitions(deps.db)
    this.surfaces = new Surfaces(deps)
    this.sessionLists = new SessionLists(deps.db)
    deps.sources.saving.on(({ source, after }) => {
      if (after.status !== 'forgotten') return
      this.surfaces.forget(source)
      this.sessionLists.forget(source)
    })
    deps.sources.saved.on(({ source, before, after }) => {
      if (after.name !== before.name || after.observed !== before.observed) this.refresh(source)
    })
  }

  /** While true, definitions may be stored that no version refers to yet. */
  get storing(): boolean {
    return this.#preparing > 0
  }

  /** By native name, and in that order. */
  toolsOf(source: SourceRecord): ReadonlyMap<string, CatalogEntry> {
    let tools = this.#tools.get(source)
    if (!tools) {
      const stored = source.observed ? readVersion(this.#deps.db, source.observed.versionId) : []
      tools = new Map(stored.map((tool) => [tool.nativeName, { ...tool, source }]))
      this.#tools.set(source, tools)
    }
    return tools
  }

  itemRowsOf(source: SourceRecord): ByItemType<ToolRow> {
    return this.#retainedItems(source).rows
  }

  /** In the server's order. It is the same array until the catalog changes. */
  itemsOf(source: SourceRecord, type: ItemType): readonly CatalogItem[] {
    const { rows, read } = this.#retainedItems(source)
    return (read[type] ??= (rows[type] ?? []).map((row) => this.itemOf(source, type, row)))
  }

  itemOf(source: SourceRecord, type: ItemType, [nativeName, definitionId]: ToolRow): CatalogItem {
    const json = this.definitions.json(definitionId)
    const description = this.definitions.description(definitionId)
    return { type, source, nativeName, definitionId, json, description }
  }

  /** What the Source's server says of itself. It is the same object until it changes. */
  surfaceOf(source: SourceRecord): Surface | undefined {
    return this.surfaces.of(source)?.surface
  }

  /** Ordered by Source name, then native name. */
  all(sources: readonly SourceRecord[] = this.#deps.sources.all()): CatalogEntry[] {
    return sources.flatMap((source) => [...this.toolsOf(source).values()])
  }

  find(source: SourceRecord, nativeName: string): CatalogEntry {
    const tool = this.toolsOf(source).get(nativeName)
    if (tool) return tool
    throw new ToolwatchError('not_found', `"${source.name}" has no Tool named "${nativeName}".`)
  }

  /** Undefined for an incompatible Tool, and for one that only a session was listed. */
  nameOf(tool: CatalogEntry): ModelName | undefined {
    const retained = this.toolsOf(tool.source).get(tool.nativeName)
    return retained && this.#currentNames().ofTool.get(retained)
  }

  byModelName(name: string): CatalogEntry | undefined {
    return this.#currentNames().tools.get(name)
  }

  /** What a Call needs from the definition, read once. */
  traitsOf(tool: CatalogEntry): ToolTraits {
    let traits = this.#traits.get(tool)
    if (!traits) {
      traits = readTraits(this.definitions.json(tool.definitionId), tool)
      this.#traits.set(tool, traits)
    }
    return traits
  }

  /** Those in whose names, Source name or description every word of the query occurs. */
  matching<Entry extends CatalogEntry | CatalogItem>(
    tools: readonly Entry[],
    query: string | undefined,
  ): readonly Entry[] {
    const words = query?.toLowerCase().match(/\S+/g)
    if (!words) return tools
    return tools.filter((tool: CatalogEntry | CatalogItem) => {
      const modelName = 'type' in tool ? undefined : this.nameOf(tool)
      const names = `${modelName?.name ?? ''} ${tool.source.name.toLowerCase()}`
      return words.every((word) => names.includes(word) || this.#textOf(tool).includes(word))
    })
  }

  /** Stores the definitions, then runs `commit`, which may make a version of them. */
  async withStored<Result>(
    tools: readonly ListEntry[],
    commit: (stored: StoredTools) => Result,
  ): Promise<Result> {
    this.#preparing++
    try {
      return commit(await storeTools(this.#deps.db, this.definitions, tools))
    } finally {
      this.#preparing--
    }
  }

  /** After a Source's version or name changed. Any model name may change with it. */
  refresh(source: SourceRecord, change?: VersionChange): void {
    this.#tools.delete(source)
    this.#names = undefined
    this.refreshItems(source)
    if (change) this.replaced.emit(change)
  }

  /** After the version in force has learnt of a type that it had not read. */
  refreshItems(source: SourceRecord): void {
    this.#items.delete(source)
    this.#deps.events.changed('catalog')
  }

  #retainedItems(source: SourceRecord): {
    rows: ByItemType<ToolRow>
    read: ByItemType<CatalogItem>
  } {
    let items = this.#items.get(source)
    if (!items) {
      const rows = source.observed ? readItemRows(this.#deps.db, source.observed.versionId) : {}
      this.#items.set(source, (items = { rows, read: {} }))
    }
    return items
  }

  #textOf(tool: CatalogEntry | CatalogItem): string {
    let text = this.#searchText.get(tool)
    if (text === undefined) {
      const { name, title } = 'type' in tool ? readDefinition(tool.json) : {}
      const description = this.definitions.description(tool.definitionId)
      text = [tool.nativeName, name, title, description]
        .filter((it) => typeof it === 'string')
        .join(' ')
        .toLowerCase()
      this.#searchText.set(tool, text)
    }
    return text
  }

  #currentNames(): Names {
    return (this.#names ??= namesOf(this.all()))
  }
}

export function namesOf(retained: readonly CatalogEntry[]): Names {
  const compatible = retained.filter(({ reasons }) => reasons.length === 0)
  const assigned = assignModelNames(
    compatible.map(({ source, nativeName }) => ({
      kind: source.kind,
      sourceId: source.id,
      sourceName: source.name,
      nativeName,
    })),
  )
  const names: Names = { ofTool: new Map(), tools: new Map() }
  for (const [at, tool] of compatible.entries()) {
    const modelName = assigned[at]
    if (!modelName) continue
    names.ofTool.set(tool, modelName)
    names.tools.set(modelName.name, tool)
  }
  return names
}
