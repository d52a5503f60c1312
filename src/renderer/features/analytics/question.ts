import { BREAKDOWNS } from '../../../shared/breakdowns.ts'
import type { Breakdown } from '../../../shared/breakdowns.ts'
import type { Analytics } from '../../../shared/contract/analytics.ts'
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

/** The route of the Calls behind a figure of `answer`. */
export function callsRoute(question: Question, answer: Analytics, more: RouteFilters = {}): string {
  const { agent, source, tool, native_tool } = question
  return routeTo('/tasks', {
    agent,
    source,
    tool,
    native_tool,
    since: answer.since,
    until: question.until && answer.until,
    playground: question.playground || (more.agent ?? agent) ? undefined : 'no',
    ...more,
  })
}
