import type { Group } from '../../../../shared/contract/analytics.ts'
import type { Breakdown } from '../../../../shared/domain.ts'
import { mapInSlices } from '../../base/pacing.ts'
import { addTo, cellsAt, countWhere, meaningOf, isCounted } from '../tally/cells.ts'
import type { Cells, Groups } from '../tally/cells.ts'
import { namesOf } from '../tally/subject-filter.ts'
import { figuresOf } from './figures.ts'
import type { AnalyticsDeps } from './question.ts'
import { identifyTools } from './tool-identity.ts'

const WITHOUT_KEY: Record<Breakdown, string> = {
  source: 'No Source',
  tool: 'No such Tool',
  name: 'No model name',
  agent: 'No Agent',
  reason: 'No reason',
}

/** Durations are not kept by reason, so these groups have none. */
export function splitByReason(total: Cells): Groups {
  const groups: Groups = new Map()
  for (const [cell, count] of total) {
    const meaning = meaningOf(cell)
    if (meaning) addTo(cellsAt(groups, meaning.reason ?? ''), cell, count)
  }
  return groups
}

/** Leaves out the groups without a counted Call. */
export function byCalls<Counted extends { key: string; calls: number }>(
  groups: Counted[],
): Counted[] {
  return groups
    .filter(({ calls }) => calls > 0)
    .toSorted((a, b) => b.calls - a.calls || (a.key < b.key ? -1 : 1))
}

export function largestFirst(groups: Groups): [string, Cells][] {
  const counted = [...groups].map(([key, cells]) => ({
    key,
    cells,
    calls: countWhere(cells, isCounted),
  }))
  return byCalls(counted).map(({ key, cells }) => [key, cells])
}

const NO_TOOL = { source_id: null, source_name: null, native_tool_name: null }

export async function describeGroups(
  deps: AnalyticsDeps,
  groups: [string, Cells][],
  by: Breakdown,
): Promise<Group[]> {
  const kind = by === 'agent' ? 'Agent' : by === 'source' ? 'Source' : undefined
  const names = kind && namesOf(deps.db, kind)
  const tools =
    by === 'tool'
      ? await identifyTools(deps, groups.map(([key]) => key).filter(Boolean))
      : undefined
  return mapInSlices(groups, ([key, cells]) => ({
    key: key === '' ? null : key,
    name: key === '' ? WITHOUT_KEY[by] : (names?.get(key) ?? key),
    ...(tools && (tools.get(key) ?? NO_TOOL)),
    ...figuresOf(cells),
  }))
}
