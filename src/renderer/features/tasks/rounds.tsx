import { Button } from '@mantine/core'
import { type ReactNode, useMemo, useState } from 'react'
import type { RecordedRound } from '../../../shared/contract/tasks.ts'
import { counted } from '../../../shared/text.ts'
import { payloadCaveat } from '../../../shared/words/calls.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import {
  type Passage,
  ROUND_END,
  type RoundEnd,
  roundInWords,
} from '../../../shared/words/rounds.ts'
import { Tag, type Tone } from '../../components/badges.tsx'
import { ClampedText } from '../../components/clamped-text.tsx'
import { JsonView } from '../../components/json/json-view.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import classes from './rounds.module.css'

const ROUNDS_AT_A_TIME = 20
const PASSAGES_SHOWN = 50

const TONES: Record<RoundEnd, Tone> = {
  waiting: 'blue',
  unanswered: 'orange',
  error: 'red',
  accept: 'green',
  decline: 'gray',
  cancel: 'gray',
  answered: 'green',
}

function Passages({ passages }: { passages: Passage[] }): ReactNode {
  const more = passages.length - PASSAGES_SHOWN
  return (
    <div className={classes.passages}>
      {passages.slice(0, PASSAGES_SHOWN).map(({ label, text }, at) => (
        <div key={at} data-labelled={label !== undefined}>
          {label !== undefined && (
            <span className={classes.label}>
              <Untrusted text={label} />
            </span>
          )}
          <ClampedText text={text} lines={4} size="sm" />
        </div>
      ))}
      {more > 0 && <p className={classes.label}>And {counted(more, 'other part')}, in the JSON.</p>}
    </div>
  )
}

interface SideProps {
  round: RecordedRound
  side: 'question' | 'answer'
  /** Undefined shows the JSON. */
  passages: Passage[] | undefined
}

function Side({ round, side, passages }: SideProps): ReactNode {
  const json = round[`${side}_json`]
  const caveat = payloadCaveat(round, side)
  if (json === null || passages?.length === 0) return null
  return (
    <div
      className={classes.side}
      role="group"
      aria-label={side === 'answer' ? 'Answer' : 'Question'}
    >
      <span className={classes.speaker}>{side === 'answer' ? 'Client' : 'Server'}</span>
      <div>
        {passages ? <Passages passages={passages} /> : <JsonView json={json} />}
        {caveat && <p className={classes.caveat}>{caveat}</p>}
      </div>
    </div>
  )
}

function Round({ round, asJson }: { round: RecordedRound; asJson: boolean }): ReactNode {
  const { title, end, question, answer } = useMemo(() => roundInWords(round), [round])
  return (
    <li className={classes.round}>
      <div className={classes.head}>
        <strong>
          <Untrusted text={asJson ? round.method : title} />
        </strong>
        {round.waited_ms !== null && (
          <span className={classes.label}>{formatDuration(round.waited_ms)}</span>
        )}
        <Tag tone={TONES[end]}>{ROUND_END[end]}</Tag>
      </div>
      <Side round={round} side="question" passages={asJson ? undefined : question} />
      <Side round={round} side="answer" passages={asJson ? undefined : answer} />
    </li>
  )
}

/** What the server asked during a Call, and what the client answered. No link in it is followed. */
export function Rounds({
  rounds,
  asJson,
}: {
  rounds: RecordedRound[]
  asJson: boolean
}): ReactNode {
  const [shown, setShown] = useState(ROUNDS_AT_A_TIME)
  return (
    <>
      <ol className={classes.rounds}>
        {rounds.slice(0, shown).map((round, at) => (
          <Round key={at} round={round} asJson={asJson} />
        ))}
      </ol>
      {rounds.length > shown && (
        <Button variant="default" size="xs" onClick={() => setShown(shown + ROUNDS_AT_A_TIME)}>
          Show more ({counted(rounds.length - shown, 'round')} left)
        </Button>
      )}
    </>
  )
}
