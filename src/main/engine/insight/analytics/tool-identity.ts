import type { GroupIdentity } from '../../../../shared/contract/analytics.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { findCalls } from '../call-queries/find-calls.ts'
import { readCalls } from '../call-queries/read-calls.ts'
import { NO_END } from '../tally/call-ranges.ts'
import { toolOfKey } from '../tally/rollup-reader.ts'
import { namesOf } from '../tally/subject-filter.ts'
import type { AnalyticsDeps } from './question.ts'

type ToolIdentity = Omit<GroupIdentity, 'key'>

/**
 * Says which Tool each key means, under its latest model name: the one that it has now, else the
 * one that it was last called by, else its native name.
 */
export async function identifyTools(
  { db, sources, catalog }: AnalyticsDeps,
  keys: readonly string[],
): Promise<Map<string, ToolIdentity>> {
  const sourceNames = namesOf(db, 'Source')
  const namesCalled = db
    .prepare<[string, string], string>(
      `SELECT model_name FROM call_subjects INDEXED BY call_subjects_by_native_name
       WHERE source_id = ? AND native_name = ? AND model_name != ''
       GROUP BY model_name ORDER BY max(id) DESC`,
    )
    .pluck()

  const tools = await mapInSlices(keys, (key) => {
    const { source_id, native_tool_name } = toolOfKey(key)
    const source = sources.get(source_id)
    const entry = source && catalog.toolsOf(source).get(native_tool_name)
    const present = entry && catalog.nameOf(entry)?.name
    const names = present ? [present] : namesCalled.all(source_id, native_tool_name)
    return { key, source_id, native_tool_name, names }
  })

  async function nameInLastCall(source_id: string, native_name: string): Promise<string | null> {
    const ids = await findCalls(db, { source_id, native_name }, { from: 0, to: NO_END }, 1)
    return readCalls(db, ids)[0]?.model_tool_name ?? null
  }

  const identities = new Map<string, ToolIdentity>()
  for (const { key, source_id, native_tool_name, names } of tools) {
    const last = names.length > 1 ? await nameInLastCall(source_id, native_tool_name) : null
    identities.set(key, {
      name: last ?? names[0] ?? native_tool_name,
      source_id,
      source_name: sourceNames.get(source_id) ?? source_id,
      native_tool_name,
    })
  }
  return identities
}
