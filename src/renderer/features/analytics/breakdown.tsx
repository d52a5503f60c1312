import { SegmentedControl } from '@mantine/core'
import { useState } from 'react'
import type { ReactNode } from 'react'
import { BREAKDOWNS } from '../../../shared/breakdowns.ts'
import type { Breakdown } from '../../../shared/breakdowns.ts'
import type { Analytics } from '../../../shared/contract/analytics.ts'
import { DataTable } from '../../components/data-table.tsx'
import { Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { navigate, useFilters } from '../../services/route.ts'
import { BREAKDOWN_TITLES, breakdownColumns } from './breakdown-columns.tsx'
import { callsRoute, useQuestion } from './question.ts'
import type { Question } from './question.ts'
import classes from './analytics.module.css'

const PAGE_ROWS = 100
const ROWS_IN_VIEW = 12.5
const ROW_HEIGHT = 34

/** What to ask next, once a row has narrowed the question. */
const NEXT = { agent: 'source', source: 'tool', tool: 'reason' } as const

function Groups({ question, by }: { question: Question; by: Breakdown }): ReactNode {
  const [, setFilters] = useFilters()
  const [limit, setLimit] = useState(PAGE_ROWS)
  const query = useEngine('analytics.query', { ...question, by, limit }, ['calls'], {
    keepPrevious: true,
  })

  function table(answer: Analytics): ReactNode {
    // Only a Call that succeeded has no reason.
    const groups = answer.groups.filter(({ key }) => by !== 'reason' || key !== null)
    if (groups.length === 0) return <p className={classes.none}>Every Call succeeded.</p>
    const routeOf = (key: string, outcome?: string): string =>
      callsRoute(question, answer, { [by]: key, outcome })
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
          onOpen={({ key }) => {
            if (key === null) return
            if (by === 'reason') navigate(routeOf(key))
            else setFilters({ [by]: key, by: NEXT[by] })
          }}
          onEndReached={() => answer.group_count > limit && setLimit(4 * answer.groups.length)}
        />
      </div>
    )
  }

  return <QueryView query={query}>{table}</QueryView>
}

export function BreakdownSection(): ReactNode {
  const [, setFilters] = useFilters()
  const { question, by } = useQuestion()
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
        <Groups key={by} question={question} by={by} />
        <p className={classes.note}>
          A row narrows the page to it, and a count opens its Calls. These figures are not an audit
          record, and an outage shows as missing Calls rather than failed ones.
        </p>
      </div>
    </Section>
  )
}
