import type { Database } from 'better-sqlite3'
import type { DefinitionType } from '../../../../shared/catalog-items.ts'
import type { Instant } from '../../../../shared/domain.ts'
import type { SourceRecord } from '../sources/source.ts'
import { type ToolRow, toolOfRow, type VersionTool } from './versions.ts'

/** The lists that are stored for one Source and type, of as many clients and folders. */
const MOST_STORED = 64

/** A list that one client got, and the catalog version that was in force with it. */
export interface SessionList {
  rows: readonly ToolRow[]
  versionId: number | undefined
  /** The client got a list before such lists were stored, so `rows` says nothing. */
  unrecorded?: boolean
}

/** What a running process or upstream session has listed. */
export interface LiveList {
  source: SourceRecord
  type: DefinitionType
  rows: readonly ToolRow[]
  /** What it listed when a Check last compared. */
  baseline: SessionList | undefined
}

type SourceTool = VersionTool & { source: SourceRecord }

interface Row {
  json: string
  versionId: number | null
  unrecorded: number
}

const SELECT = 'SELECT tools_json AS json, version_id AS versionId, unrecorded FROM session_lists'

function listOf({ json, versionId, unrecorded }: Row): SessionList {
  return {
    rows: JSON.parse(json) as ToolRow[],
    versionId: versionId ?? undefined,
    unrecorded: unrecorded === 1,
  }
}

/**
 * The lists that client sessions got, which may differ from the catalog by the client's
 * capabilities and folder. The first list from each such viewpoint is stored, so that the next
 * session's can be compared with it, and so that it can be reviewed after its session.
 */
export class SessionLists {
  readonly live = new Set<LiveList>()
  readonly #db: Database

  constructor(db: Database) {
    this.#db = db
  }

  read(source: SourceRecord, viewpoint: string): SessionList | undefined {
    const row = this.#db
      .prepare<[string, string], Row>(`${SELECT} WHERE source_id = ? AND viewpoint = ?`)
      .get(source.id, viewpoint)
    return row && listOf(row)
  }

  write(
    source: SourceRecord,
    viewpoint: string,
    rows: readonly ToolRow[],
    at: Instant,
    type: DefinitionType = 'tool',
  ): void {
    const db = this.#db
    const { id, observed } = source
    db.transaction(() => {
      const replace = db.prepare('REPLACE INTO session_lists VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)')
      replace.run(id, viewpoint, at, observed?.versionId ?? null, JSON.stringify(rows), type)
      db.prepare(
        `DELETE FROM session_lists WHERE id IN (SELECT id FROM session_lists
           WHERE source_id = ? AND type = ? ORDER BY id DESC LIMIT -1 OFFSET ?)`,
      ).run(id, type, MOST_STORED)
    })()
  }

  /** What is in the live lists, and in those stored since the catalog last changed. */
  present(source: SourceRecord, type: DefinitionType = 'tool'): SourceTool[] {
    return this.#toolsOf(source, type, (list) => list.versionId === source.observed?.versionId)
  }

  /** The same with the older stored lists, which their clients may well get again. */
  all(source: SourceRecord, type: DefinitionType): SourceTool[] {
    return this.#toolsOf(source, type, () => true)
  }

  /** The definitions that pruning must leave. */
  definitionIds(): number[] {
    const stored = this.#db.prepare<[], Row>(SELECT).all().map(listOf)
    const live = [...this.live].flatMap((list) => [list, list.baseline ?? list])
    return [...stored, ...live].flatMap(({ rows }) => rows.map(([, id]) => id))
  }

  prune(cutoff: Instant): void {
    this.#db.prepare('DELETE FROM session_lists WHERE at < ?').run(cutoff)
  }

  forget(source: SourceRecord): void {
    this.#db.prepare('DELETE FROM session_lists WHERE source_id = ?').run(source.id)
  }

  #toolsOf(
    source: SourceRecord,
    type: DefinitionType,
    isWanted: (stored: SessionList) => boolean,
  ): SourceTool[] {
    const live = [...this.live].filter((list) => list.source === source && list.type === type)
    const stored = this.#db
      .prepare<[string, string], Row>(`${SELECT} WHERE source_id = ? AND type = ?`)
      .all(source.id, type)
    const rows = [...live, ...stored.map(listOf).filter(isWanted)].flatMap((list) => list.rows)
    const distinct = new Map(rows.map((row) => [`${row[1]} ${row[0]}`, row]))
    return [...distinct.values()].map((row) => Object.assign(toolOfRow(row), { source }))
  }
}

function byName(rows: readonly ToolRow[]): Map<string, ToolRow> {
  return new Map(rows.map((row) => [row[0], row]))
}

/**
 * The catalog with what has changed between two lists from one viewpoint, or undefined if that is
 * nothing. A Tool on which the earlier list and the catalog disagreed depends on the viewpoint. Its
 * change counts only if the catalog has it and is `inStep`: it has not changed since that list.
 */
export function withChanges(
  catalog: readonly ToolRow[],
  lists: { before: readonly ToolRow[]; after: readonly ToolRow[]; inStep: boolean },
): ToolRow[] | undefined {
  const [merged, before, after] = [byName(catalog), byName(lists.before), byName(lists.after)]
  let changed = false
  for (const name of new Set([...before.keys(), ...after.keys()])) {
    const row = after.get(name)
    const [kept, was, now] = [merged.get(name)?.[1], before.get(name)?.[1], row?.[1]]
    if (now === was || now === kept) continue
    if (kept !== was && !(lists.inStep && kept !== undefined && was !== undefined)) continue
    if (row) merged.set(name, row)
    else merged.delete(name)
    changed = true
  }
  return changed ? [...merged.values()] : undefined
}
