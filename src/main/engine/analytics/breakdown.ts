import type { Breakdown } from '../../../shared/breakdowns.ts'
import type { Group } from '../../../shared/contract/analytics.ts'
import type { Core } from '../core.ts'
import { addTo, cellsAt, countWhere, endingOf } from './cells.ts'
import type { Cells } from './cells.ts'
import { figuresOf } from './figures.ts'
import type { Groups } from './rollup-reader.ts'
import { namesOf } from './subject-filter.ts'

const WITHOUT_KEY: Record<Breakdown, string> = {
  source: 'No Source',
  tool: 'No model name',
  agent: 'No Agent',
  reason: 'No reason',
}

/** Durations are not kept by reason, so these groups have none. */
export function splitByReason(total: Cells): Groups {
  const groups: Groups = new Map()
  for (const [cell, count] of total) {
    const ending = endingOf(cell)
    if (ending) addTo(cellsAt(groups, ending.reason ?? ''), cell, count)
  }
  return groups
}

/** The groups that hold a counted Call, most Calls first. Only those within `limit` get figures. */
export function rankGroups(
  core: Core,
  groups: Groups,
  by: Breakdown,
  limit: number | undefined,
): { groups: Group[]; group_count: number } {
  const names =
    by === 'source' || by === 'agent'
      ? namesOf(core, by === 'agent' ? 'Agent' : 'Source')
      : undefined
  const ranked = [...groups]
    .map(([key, cells]) => ({
      key,
      name: key === '' ? WITHOUT_KEY[by] : (names?.get(key) ?? key),
      cells,
      calls: countWhere(cells, ({ outcome }) => outcome !== 'safety_blocked'),
    }))
    .filter(({ calls }) => calls > 0)
    .toSorted((a, b) => b.calls - a.calls || (a.name < b.name ? -1 : 1))
  return {
    groups: ranked
      .slice(0, limit)
      .map(({ key, name, cells }) => ({ key: key === '' ? null : key, name, ...figuresOf(cells) })),
    group_count: ranked.length,
  }
}
