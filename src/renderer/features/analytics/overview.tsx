import { Button, Switch } from '@mantine/core'
import { IconChartBar } from '@tabler/icons-react'
import { useEffect, useEffectEvent, useState } from 'react'
import type { ReactNode } from 'react'
import type { Instant } from '../../../shared/domain.ts'
import { MINUTE } from '../../../shared/time.ts'
import { formatTime } from '../../components/format.ts'
import { Notice } from '../../components/notice.tsx'
import { PageBody, Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useNow } from '../../services/now.ts'
import { useFilters } from '../../services/route.ts'
import { AgentAndSourceFilters, ToolFilters } from '../tasks/filters/selection-filters.tsx'
import { type BreakdownProps, BreakdownSection } from './breakdown.tsx'
import { DurationChart, OutcomesChart } from './charts.tsx'
import { ExportMenu } from './export-menu.tsx'
import { pinned, useQuestion } from './question.ts'
import type { Question } from './question.ts'
import { Totals } from './totals.tsx'
import classes from './analytics.module.css'

function NoCalls({ question }: { question: Question }): ReactNode {
  const [, setFilters] = useFilters()
  const canInclude = !question.playground && question.agent === undefined
  const include = (
    <Button variant="default" onClick={() => setFilters({ playground: 'yes' })}>
      Count Playground Calls
    </Button>
  )
  return (
    <Empty icon={IconChartBar} title="No Calls in this period" action={canInclude && include}>
      Figures appear once an Agent calls a Tool through the gateway. If one has, choose a longer
      period or fewer filters.
    </Empty>
  )
}

function Figures(props: BreakdownProps): ReactNode {
  const { question, answer } = props
  const { since, until, series } = answer
  return (
    <PageBody>
      {answer.rounded_to_hours && (
        <Notice
          tone="blue"
          title={`Counted in whole hours, from ${formatTime(since, 'minute')} to ${formatTime(until, 'minute')}`}
        >
          The oldest Calls of this period are no longer retained. Only their counts are.
        </Notice>
      )}
      <Totals question={question} answer={answer} />
      {series && (
        <div className={classes.charts}>
          <OutcomesChart series={series} />
          <DurationChart series={series} />
        </div>
      )}
      <BreakdownSection {...props} />
    </PageBody>
  )
}

const FIRST_GROUPS = 100

export function Overview(): ReactNode {
  const [, setFilters] = useFilters()
  const { question, by } = useQuestion()
  const [limit, setLimit] = useState(FIRST_GROUPS)
  // One read gives every figure on the screen, so that all are of the same period.
  const query = useEngine(
    'analytics.query',
    { ...question, by, limit, over_time: true },
    ['calls', 'catalog'],
    {
      keepPrevious: true,
    },
  )
  // A rolling period moves on even while no Call is made.
  const minute = useNow(MINUTE)
  const rollOn = useEffectEvent((_minute: Instant) => {
    if (question.until === undefined) void query.refetch({ cancelRefetch: false })
  })
  useEffect(() => rollOn(minute), [minute])
  return (
    <>
      <Toolbar>
        <AgentAndSourceFilters />
        <ToolFilters />
        <Switch
          ml={4}
          label="Include Playground"
          checked={question.playground}
          disabled={question.agent !== undefined}
          onChange={(event) => setFilters({ playground: event.target.checked ? 'yes' : null })}
        />
        <ExportMenu
          shown={query.data && !query.isPlaceholderData ? pinned(question, query.data) : undefined}
        />
      </Toolbar>
      <QueryView query={query}>
        {(answer) =>
          answer.total.calls === 0 ? (
            <NoCalls question={question} />
          ) : (
            <Figures
              question={question}
              answer={answer}
              onEndReached={() => answer.group_count > limit && setLimit(4 * answer.groups.length)}
            />
          )
        }
      </QueryView>
    </>
  )
}
