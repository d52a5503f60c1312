import { timestamp } from '../../../../shared/time.ts'
import { routeTo, useFilters } from '../../../services/route.ts'

export type RouteFilters = Partial<Record<string, string>>

export type Selection = Record<
  'agent' | 'source' | 'tool' | 'native_tool' | 'since' | 'until',
  string | undefined
>

function timeIn(text: string | undefined): string | undefined {
  const at = Date.parse(text ?? '')
  return Number.isNaN(at) ? undefined : timestamp(at)
}

/** The filters that Tasks and Analytics share, both as a route's and as an operation's. */
export function selectionIn(route: RouteFilters): Selection {
  const { agent, source, tool, native_tool } = route
  return {
    agent,
    source,
    tool,
    native_tool,
    since: timeIn(route.since),
    until: timeIn(route.until),
  }
}

export function oneOf<Code extends string>(
  codes: readonly Code[],
  text: string | undefined,
): Code | undefined {
  return codes.find((code) => code === text)
}

/** Gives a function that makes a route to Tasks with the present filters and some changes. */
export function useTasksRoute(): (changes: RouteFilters) => string {
  const [route] = useFilters()
  return (changes) => routeTo('/tasks', { ...route, ...changes })
}
