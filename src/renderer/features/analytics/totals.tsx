import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Analytics, Figures } from '../../../shared/contract/analytics.ts'
import { COUNTED_OUTCOMES, type OutcomeFilter } from '../../../shared/domain.ts'
import { OUTCOME } from '../../../shared/explanations.ts'
import { formatCount, formatRate } from '../../../shared/text.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { RepeatOffer } from '../rules/repeat-offer.tsx'
import { OUTCOME_COLORS } from './outcome-colors.ts'
import { callsRoute } from './question.ts'
import type { Question } from './question.ts'
import { Swatch } from './time-chart.tsx'
import classes from './analytics.module.css'

export function rateText({ confirmed_success_rate }: Figures): string {
  return confirmed_success_rate === null ? '–' : formatRate(confirmed_success_rate)
}

export function durationText(ms: number | null): string {
  return ms === null ? '–' : formatDuration(ms)
}

function rateNote({ succeeded, failed, confirmed_success_rate }: Figures): string {
  if (succeeded + failed === 0) return 'No confirmed calls'
  if (confirmed_success_rate === null) return 'Needs 10 confirmed Calls'
  return `of ${formatCount(succeeded + failed)} confirmed Calls`
}

export function Totals({ question, answer }: { question: Question; answer: Analytics }): ReactNode {
  const { total } = answer
  const link = (outcome: OutcomeFilter, text: string): ReactNode => (
    <Link className={classes.countLink} to={callsRoute(question, answer, { outcome })}>
      {text}
    </Link>
  )
  const headlines: [label: string, value: ReactNode, note: ReactNode][] = [
    [
      'Confirmed success rate',
      rateText(total),
      total.confirmed_success_rate === null ? rateNote(total) : link('confirmed', rateNote(total)),
    ],
    ['Calls', link('counted', formatCount(total.calls)), 'with a final Outcome'],
    ['Duration, p50', durationText(total.p50_ms), 'approximate'],
    ['Duration, p95', durationText(total.p95_ms), 'approximate'],
  ]
  return (
    <section className={classes.totals} aria-label="Totals">
      <dl className={classes.headlines}>
        {headlines.map(([label, value, note]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd className={classes.figure}>{value}</dd>
            <dd className={classes.note}>{note}</dd>
          </div>
        ))}
      </dl>
      <div className={classes.counts}>
        {COUNTED_OUTCOMES.map((outcome) => (
          <Link
            key={outcome}
            to={callsRoute(question, answer, { outcome })}
            title={OUTCOME[outcome].meaning}
            data-none={total[outcome] === 0}
          >
            <Swatch color={OUTCOME_COLORS[outcome]} />
            {OUTCOME[outcome].label}{' '}
            <span className={classes.count}>{formatCount(total[outcome])}</span>
          </Link>
        ))}
      </div>
      {total.outcome_unknown > 0 && (
        <div className={classes.offer}>
          <RepeatOffer agentId={question.agent} />
        </div>
      )}
    </section>
  )
}
