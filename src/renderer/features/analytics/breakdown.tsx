import { SegmentedControl } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Analytics, Group } from '../../../shared/contract/analytics.ts'
import { type CountedOutcome, BREAKDOWNS, type Breakdown } from '../../../shared/domain.ts'
import { DataTable } from '../../components/data-table.tsx'
import { Section } from '../../components/page.tsx'
import { navigate, useFilters } from '../../services/route.ts'
import { BREAKDOWN_TITLES, breakdownColumns } from './breakdown-columns.tsx'
import { callsRoute, filtersOf, useQuestion } from './question.ts'
import type { Question } from './question.ts'
import classes from './analytics.module.css'

const ROWS_IN_VIEW = 12.5
const ROW_HEIGHT = 34

/** What to ask next, once a row has narrowed the question. */
const NEXT = { agent: 'source', source: 'tool', tool: 'reason', name: 'reason' } as const

export interface BreakdownProps {
  question: Question
  answer: Analytics
  /** The last rows came into view. */
  onEndReached: () => void
}

function Groups({
  question,
  answer,
  onEndReached,
  by,
}: BreakdownProps & { by: Breakdown }): ReactNode {
  const [, setFilters] = useFilters()
  // Only a Call that succeeded has no reason.
  const groups = answer.groups.filter(({ key }) => by !== 'reason' || key !== null)
  if (groups.length === 0) return <p className={classes.none}>Every Call succeeded.</p>
  const routeOf = (group: Group, outcome?: CountedOutcome): string =>
    callsRoute(question, answer, { ...filtersOf(by, group), ...(outcome && { outcome }) })
  return (
    <div
      className={classes.groups}
      style={{ height: Math.min(groups.length, ROWS_IN_VIEW) * ROW_HEIGHT + 33 }}
    >
      <DataTable
        label={`Calls by ${BREAKDOWN_TITLES[by]}`}
        columns={breakdownColumns(by, groups[0]?.calls ?? 1, routeOf)}
        rows={groups}
        rowHeight={ROW_HEIGHT}
        rowKey={({ key }) => key ?? ''}
        onOpen={(group) => {
          if (by === 'reason' || group.key === null) navigate(routeOf(group))
          else setFilters({ ...filtersOf(by, group), by: NEXT[by] })
        }}
        onEndReached={onEndReached}
      />
    </div>
  )
}

export function BreakdownSection(props: BreakdownProps): ReactNode {
  const [, setFilters] = useFilters()
  const { by } = useQuestion()
  const shown = props.answer.by ?? by
  const chooser = (
    <SegmentedControl
      aria-label="Break down by"
      data={BREAKDOWNS.map((value) => ({ value, label: BREAKDOWN_TITLES[value] }))}
      value={by}
      onChange={(chosen) => setFilters({ by: chosen })}
    />
  )
  return (
    <Section title="Breakdown" actions={chooser}>
      <div className={classes.breakdown}>
        <Groups key={shown} {...props} by={shown} />
        <p className={classes.note}>
          A row narrows the page to it, and a count opens its Calls. These figures are not an audit
          record, and an outage shows as missing Calls rather than failed ones.
        </p>
      </div>
    </Section>
  )
}
