import { Fragment, type ReactNode } from 'react'
import type { Impact, Reliability } from '../../../shared/contract/history.ts'
import { reliabilityText } from '../../../shared/words/changes.ts'
import { TextLink } from '../../components/link.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import classes from './changes.module.css'

const MOST_SHOWN = 50

function Success({ source, period }: { source: string; period: Reliability }): ReactNode {
  const { since, until, succeeded, failed } = period
  const text = reliabilityText(period)
  if (succeeded + failed === 0) return text
  return <TextLink to={routeTo('/analytics', { source, since, until })}>{text}</TextLink>
}

function agentLinks({ agents }: Impact): ReactNode {
  if (agents.length === 0) return 'None'
  return agents.map(({ id, name }, at) => (
    <Fragment key={id}>
      {at > 0 && ', '}
      <TextLink to={`/agents/${id}`}>{name}</TextLink>
    </Fragment>
  ))
}

function renames({ renamed }: Impact): ReactNode {
  if (renamed.length === 0) return 'None'
  return (
    <>
      {renamed.slice(0, MOST_SHOWN).map(({ before, after }) => (
        <code key={before}>
          {before} → {after}
        </code>
      ))}
      {renamed.length > MOST_SHOWN && `and ${renamed.length - MOST_SHOWN} more`}
    </>
  )
}

export function ImpactFacts(pair: { source: string; from: number; to: number }): ReactNode {
  const { data, isError } = useEngine('history.impact', pair, ['catalog'])
  const facts: Record<string, (impact: Impact) => ReactNode> = {
    'Agents affected': agentLinks,
    'Success before': ({ before }) => <Success source={pair.source} period={before} />,
    'Success after': ({ after }) => <Success source={pair.source} period={after} />,
    'Model names changed': renames,
  }
  return (
    <dl className={classes.impact}>
      {Object.entries(facts).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{data?.impact ? value(data.impact) : isError ? 'Not available' : '…'}</dd>
        </div>
      ))}
    </dl>
  )
}
