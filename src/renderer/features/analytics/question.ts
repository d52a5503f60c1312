import type { Analytics, Group } from '../../../shared/contract/analytics.ts'
import { BREAKDOWNS, type Breakdown } from '../../../shared/domain.ts'
import { routeTo, useFilters } from '../../services/route.ts'
import { PRESETS } from '../tasks/filters/period-picker.tsx'
import type { Preset } from '../tasks/filters/period-picker.tsx'
import { oneOf, selectionIn } from '../tasks/filters/selection.ts'
import type { RouteFilters, Selection } from '../tasks/filters/selection.ts'

export const PERIODS = [...PRESETS, { label: 'Last 90 days', hours: 90 * 24 }]
const USUAL_PERIOD = { label: 'Last 7 days', hours: 7 * 24 }

export type Question = Selection & { last_hours: number; playground: boolean; time_zone: string }

const TIME_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone

/** What the route asks of Analytics. */
export function useQuestion(): { question: Question; preset: Preset; by: Breakdown } {
  const [route] = useFilters()
  const preset = PERIODS.find(({ hours }) => String(hours) === route.hours) ?? USUAL_PERIOD
  const question = {
    ...selectionIn(route),
    last_hours: preset.hours,
    playground: route.playground === 'yes',
    time_zone: TIME_ZONE,
  }
  return { question, preset, by: oneOf(BREAKDOWNS, route.by) ?? 'source' }
}

/** The question with the very period that was answered, which a rolling one has since left. */
export function pinned(question: Question, { since, until }: Analytics): Question {
  return { ...question, since, until }
}

/** The route of the Calls behind a count. With no Outcome given, all those that Analytics counts. */
export function callsRoute(question: Question, answer: Analytics, more: RouteFilters = {}): string {
  const {
    last_hours: _hours,
    time_zone: _zone,
    playground,
    ...selection
  } = pinned(question, answer)
  return routeTo('/tasks', {
    ...selection,
    playground: playground || (more.agent ?? selection.agent) ? undefined : 'no',
    outcome: 'counted',
    // `counted` leaves reads out by itself.
    kind: more.outcome && more.outcome !== 'counted' ? 'tool' : undefined,
    ...more,
  })
}

/** The filters that select a group's Calls. */
export function filtersOf(by: Breakdown, group: Group): RouteFilters {
  const { key, source_id, native_tool_name } = group
  if (key === null) return { without: by === 'name' ? 'name' : 'source' }
  if (by === 'tool')
    return { source: source_id ?? undefined, native_tool: native_tool_name ?? undefined }
  return { [by === 'name' ? 'tool' : by]: key }
}
