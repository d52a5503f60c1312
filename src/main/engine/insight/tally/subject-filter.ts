import type { Database } from 'better-sqlite3'
import type { CallSelection } from '../../../../shared/contract/analytics.ts'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { findNamed } from '../../tenant/names.ts'

/** Conditions on the columns of `call_subjects`. */
export interface SubjectFilter {
  agent_id?: string | undefined
  source_id?: string | undefined
  native_name?: string | undefined
  model_name?: string | undefined
  /** A JSON array, of which the subject's id must be one. */
  subjectIdsJson?: string
  /** Only the subjects that have none. */
  without?: 'source' | 'name' | undefined
  withoutPlayground?: boolean
}

type Kind = 'Agent' | 'Source'

/** Where a name was used more than once, the live holder comes first, then the newest. */
const NAMES_SQL: Record<Kind, string> = {
  Agent: 'SELECT id, name FROM agents ORDER BY removed_at IS NOT NULL, created_at DESC',
  Source: `SELECT id, name FROM sources ORDER BY status != 'live', created_at DESC`,
}

/** By id, deleted Sources and removed Agents included. */
export function namesOf(db: Database, kind: Kind): Map<string, string> {
  const rows = db.prepare<[], [string, string]>(NAMES_SQL[kind]).raw().all()
  return new Map(kind === 'Agent' ? [...rows, [PLAYGROUND.id, PLAYGROUND.name]] : rows)
}

function idOf(db: Database, kind: Kind, reference: string | undefined): string | undefined {
  if (reference === undefined) return undefined
  const candidates = [...namesOf(db, kind)].map(([id, name]) => ({ id, name }))
  return findNamed(candidates, reference, kind).id
}

export function subjectFilter(
  db: Database,
  selection: CallSelection & { playground: boolean },
): SubjectFilter {
  const { since = -Infinity, until = Infinity } = selection
  if (since > until) {
    throw new ToolwatchError('invalid_input', 'The period ends before it starts.')
  }
  return {
    agent_id: idOf(db, 'Agent', selection.agent),
    source_id: idOf(db, 'Source', selection.source),
    native_name: selection.native_tool,
    model_name: selection.tool,
    withoutPlayground: !selection.playground && selection.agent === undefined,
  }
}

/** SQL that takes the filter itself as its named parameters. Empty when every subject passes. */
export function subjectConditions(filter: SubjectFilter): string[] {
  const conditions = (['agent_id', 'source_id', 'native_name', 'model_name'] as const)
    .filter((column) => filter[column] !== undefined)
    .map((column) => `${column} = @${column}`)
  if (filter.subjectIdsJson)
    conditions.push('call_subjects.id IN (SELECT value FROM json_each(@subjectIdsJson))')
  if (filter.without)
    conditions.push(filter.without === 'source' ? `source_id = ''` : `model_name = ''`)
  if (filter.withoutPlayground) conditions.push(`agent_id != '${PLAYGROUND.id}'`)
  return conditions
}

export function allOf(conditions: readonly string[]): string {
  return conditions.length === 0 ? 'TRUE' : conditions.join(' AND ')
}
