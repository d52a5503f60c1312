import { Button, Switch } from '@mantine/core'
import { IconChartBar } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Analytics } from '../../../shared/contract/analytics.ts'
import { formatTime } from '../../components/format.ts'
import { Notice } from '../../components/notice.tsx'
import { PageBody, Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { useEngine } from '../../services/engine.ts'
import { useFilters } from '../../services/route.ts'
import { AgentAndSourceFilters, ToolChips } from '../tasks/filters/selection-filters.tsx'
import { BreakdownSection } from './breakdown.tsx'
import { DurationChart, OutcomesChart } from './charts.tsx'
import { ExportMenu } from './export-menu.tsx'
import { useQuestion } from './question.ts'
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

function Figures({ question, answer }: { question: Question; answer: Analytics }): ReactNode {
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
      <BreakdownSection />
    </PageBody>
  )
}

function Answer(): ReactNode {
  const { question } = useQuestion()
  const query = useEngine('analytics.query', { ...question, over_time: true }, ['calls'], {
    keepPrevious: true,
  })
  return (
    <QueryView query={query}>
      {(answer) =>
        answer.total.calls === 0 ? (
          <NoCalls question={question} />
        ) : (
          <Figures question={question} answer={answer} />
        )
      }
    </QueryView>
  )
}

export function Overview(): ReactNode {
  const [, setFilters] = useFilters()
  const { question } = useQuestion()
  return (
    <>
      <Toolbar>
        <AgentAndSourceFilters />
        <ToolChips />
        <Switch
          ml={4}
          label="Include Playground"
          checked={question.playground}
          disabled={question.agent !== undefined}
          onChange={(event) => setFilters({ playground: event.target.checked ? 'yes' : null })}
        />
        <ExportMenu />
      </Toolbar>
      <Answer />
    </>
  )
}
