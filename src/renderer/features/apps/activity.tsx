import { Anchor, Text } from '@mantine/core'
import { memo, type ReactNode, useState } from 'react'
import { PLAYGROUND } from '../../../shared/domain.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { OutcomeBadge } from '../../components/badges.tsx'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { JsonView } from '../../components/json/json-view.tsx'
import { TextLink } from '../../components/link.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import type { Entry } from './app-state.ts'
import classes from './apps.module.css'

function Detail({ entry }: { entry: Entry }): ReactNode {
  const { id, at, text, problem, sentJson, gotJson, running, recorded } = entry
  const cancel = useAction('calls.cancel')
  return (
    <div className={classes.detail}>
      <Text size="xs" c="dimmed">
        <Time at={at} />
        {typeof recorded?.duration_ms === 'number' && ` · ${formatDuration(recorded.duration_ms)}`}
        {(recorded ?? running) && ' · '}
        {recorded && (
          <TextLink to={routeTo('/tasks', { agent: PLAYGROUND.id, call: recorded.id })}>
            Details
          </TextLink>
        )}
        {running && (
          <Anchor component="button" inherit onClick={() => cancel.mutate({ run_id: id })}>
            Cancel
          </Anchor>
        )}
      </Text>
      {sentJson === undefined ? <Untrusted block mono text={text} /> : <JsonView json={sentJson} />}
      {gotJson === undefined ? (
        problem && <Untrusted block text={problem} />
      ) : (
        <JsonView json={gotJson} />
      )}
    </div>
  )
}

const Row = memo(function Row({ entry }: { entry: Entry }): ReactNode {
  const [open, setOpen] = useState(false)
  const { kind, text, problem, running, recorded } = entry
  return (
    <li>
      <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <span className={classes.kind}>{kind}</span>
          <span className={classes.line}>
            <Untrusted mono={kind !== 'Message' && kind !== 'Context'} text={text} />{' '}
            {problem && (
              <span className={classes.problem}>
                <Untrusted text={problem} />
              </span>
            )}
          </span>
          {(recorded ?? running) && <OutcomeBadge outcome={recorded?.outcome ?? null} />}
        </summary>
        {open && <Detail entry={entry} />}
      </details>
    </li>
  )
})

/** What an App has done, newest first, or the policy that it runs under. */
export function Activity({ entries, policy }: { entries: Entry[]; policy: string[] }): ReactNode {
  const [showsPolicy, setShowsPolicy] = useState(false)
  return (
    <>
      <div className={classes.head}>
        <h4>{showsPolicy ? 'Policy' : 'Activity'}</h4>
        <Text span c="dimmed" size="xs" mr="auto" truncate>
          {!showsPolicy &&
            entries.length === 0 &&
            'The App’s Calls, messages and logs appear here.'}
        </Text>
        <Anchor component="button" size="xs" onClick={() => setShowsPolicy(!showsPolicy)}>
          {showsPolicy ? 'Activity' : 'Policy'}
        </Anchor>
      </div>
      {showsPolicy ? (
        <CodeBlock text={policy.join(';\n')} />
      ) : (
        <ol aria-label="The App’s activity" className={classes.entries}>
          {entries.map((entry) => (
            <Row key={entry.id} entry={entry} />
          ))}
        </ol>
      )}
    </>
  )
}
