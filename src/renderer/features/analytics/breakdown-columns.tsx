import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Group } from '../../../shared/contract/analytics.ts'
import {
  COUNTED_OUTCOMES,
  REASONS,
  type Breakdown,
  type CountedOutcome,
} from '../../../shared/domain.ts'
import { OUTCOME, REASON } from '../../../shared/explanations.ts'
import { formatCount } from '../../../shared/text.ts'
import type { Column } from '../../components/data-table.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { oneOf } from '../tasks/filters/selection.ts'
import { OUTCOME_COLORS } from './outcome-colors.ts'
import { durationText, rateText } from './totals.tsx'
import classes from './analytics.module.css'

export const BREAKDOWN_TITLES: Record<Breakdown, string> = {
  source: 'Source',
  tool: 'Tool',
  name: 'Model name',
  agent: 'Agent',
  reason: 'Reason',
}

/** The route of a group's Calls. */
type RouteOf = (group: Group, outcome?: CountedOutcome) => string

function outcomesOf(group: Group): CountedOutcome[] {
  return COUNTED_OUTCOMES.filter((outcome) => group[outcome] > 0)
}

function Bar({ group, most }: { group: Group; most: number }): ReactNode {
  const words = outcomesOf(group)
    .map((outcome) => `${OUTCOME[outcome].label} ${formatCount(group[outcome])}`)
    .join(', ')
  return (
    <div
      role="img"
      aria-label={words}
      title={words}
      className={classes.bar}
      style={{ width: `${(100 * group.calls) / most}%` }}
    >
      {outcomesOf(group).map((outcome) => (
        <span key={outcome} style={{ flex: group[outcome], background: OUTCOME_COLORS[outcome] }} />
      ))}
    </div>
  )
}

function nameCell(by: Breakdown, { key, name, native_tool_name }: Group): ReactNode {
  if (key === null) return <span className={classes.quiet}>{name}</span>
  const reason = by === 'reason' ? oneOf(REASONS, key) : undefined
  if (reason) return <span title={REASON[reason].meaning}>{REASON[reason].label}</span>
  return (
    <Untrusted text={native_tool_name ?? name} mono={by === 'tool' || by === 'name' || undefined} />
  )
}

const SOURCE_OF_TOOL: Column<Group> = {
  header: 'Source',
  width: '1.5fr',
  cell: (group) => <span className={classes.quiet}>{group.source_name}</span>,
}

export function breakdownColumns(by: Breakdown, most: number, routeOf: RouteOf): Column<Group>[] {
  const count = (header: string, outcome?: CountedOutcome): Column<Group> => ({
    header,
    width: 64,
    align: 'right',
    cell(group) {
      const calls = group[outcome ?? 'calls']
      if (calls === 0) return <span className={classes.quiet}>{formatCount(calls)}</span>
      return (
        <Link className={classes.countLink} to={routeOf(group, outcome)}>
          {formatCount(calls)}
        </Link>
      )
    },
  })
  const name: Column<Group> = {
    header: BREAKDOWN_TITLES[by],
    width: '3fr',
    cell: (group) => nameCell(by, group),
  }
  const bar: Column<Group> = {
    header: 'Outcomes',
    width: '2fr',
    cell: (group) => <Bar group={group} most={most} />,
  }
  if (by === 'reason') {
    const labels = (group: Group): string =>
      outcomesOf(group)
        .map((outcome) => OUTCOME[outcome].label)
        .join(', ')
    return [
      name,
      { header: 'Ends as', width: '3fr', cell: labels },
      { ...bar, width: '3fr' },
      count('Calls'),
    ]
  }
  return [
    name,
    ...(by === 'tool' ? [SOURCE_OF_TOOL] : []),
    { ...bar, hideBelow: 760 },
    count('Calls'),
    count('Failed', 'failed'),
    count('Unknown', 'outcome_unknown'),
    { header: 'Success', width: 64, align: 'right', cell: rateText },
    { header: 'p50', width: 56, align: 'right', cell: (group) => durationText(group.p50_ms) },
    { header: 'p95', width: 56, align: 'right', cell: (group) => durationText(group.p95_ms) },
  ]
}
