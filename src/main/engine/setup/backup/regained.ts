import type { Database } from 'better-sqlite3'
import { History } from '../../base/store/history.ts'
import { readSources } from '../../tenant/sources/rows.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'

/** Who holds which Source, and which of its Tools are switched off. */
export interface Access {
  assignments: ReturnType<History<'assignments'>['rows']>
  switchedOff: ReturnType<History<'switched_off'>['rows']>
  sources: Map<string, SourceRecord>
}

/** What an Agent can call after a restore, and could not before it. */
export interface Regained {
  agent_id: string
  source_id: string
  /** Native names. Null for the whole Source. */
  tools: string[] | null
}

export function readAccess(db: Database): Access {
  return {
    assignments: new History(db, 'assignments').rows({}),
    switchedOff: new History(db, 'switched_off').rows({}),
    sources: new Map(readSources(db).map((source) => [source.id, source])),
  }
}

/** A restore disables every command, and lists those apart. */
export function takesCalls(source: SourceRecord | undefined): boolean {
  if (source?.status !== 'live') return false
  const { calls_allowed, enabled } = source.options
  return calls_allowed && (enabled || source.target?.type === 'stdio')
}

function keyOf({ agent_id, source_id }: Access['assignments'][number]): string {
  return `${agent_id} ${source_id}`
}

/** By each Agent and Source that it can call: the Tools that are switched off. */
function callable({ assignments, sources, switchedOff }: Access): Map<string, Set<string>> {
  const off = Map.groupBy(switchedOff, keyOf)
  return new Map(
    assignments
      .filter(({ source_id }) => takesCalls(sources.get(source_id)))
      .map(keyOf)
      .map((key) => [key, new Set(off.get(key)?.map(({ native_name }) => native_name))]),
  )
}

export function regainedBetween(before: Access, after: Access): Regained[] {
  const [earlier, later] = [callable(before), callable(after)]
  return after.assignments.flatMap(({ agent_id, source_id }): Regained[] => {
    const key = keyOf({ agent_id, source_id })
    const [wasOff, isOff] = [earlier.get(key), later.get(key)]
    if (!isOff) return []
    const tools = wasOff ? [...wasOff.difference(isOff)].toSorted() : null
    return tools?.length === 0 ? [] : [{ agent_id, source_id, tools }]
  })
}
