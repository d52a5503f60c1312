import { Anchor, Text } from '@mantine/core'
import { useThrottledCallback } from '@mantine/hooks'
import { memo, type ReactNode, useEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { PLAYGROUND } from '../../../shared/domain.ts'
import { counted } from '../../../shared/text.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { OutcomeBadge } from '../../components/badges.tsx'
import { CodeBlock } from '../../components/json/code-block.tsx'
import { JsonView } from '../../components/json/json-view.tsx'
import { TextLink } from '../../components/link.tsx'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import type { AppStore, Entry } from './app-state.ts'
import classes from './apps.module.css'

/** An App may log thousands of lines a second. */
const REDRAW_MS = 100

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
export function Activity({ store, policy }: { store: AppStore; policy: string[] }): ReactNode {
  const [entries, setEntries] = useState(store.getState().entries)
  const redraw = useThrottledCallback(() => setEntries(store.getState().entries), REDRAW_MS)
  useEffect(() => {
    redraw()
    return store.subscribe(redraw)
  }, [store, redraw])
  const [showsPolicy, setShowsPolicy] = useState(false)
  const body = useRef<HTMLDivElement>(null)
  function show(wantsPolicy: boolean): void {
    flushSync(() => setShowsPolicy(wantsPolicy))
    body.current?.scrollIntoView({ block: 'nearest' })
  }
  const [latest] = entries
  const problems = entries.filter(({ problem }) => problem).length
  return (
    <>
      <div className={classes.bar}>
        <button type="button" aria-pressed={!showsPolicy} onClick={() => show(false)}>
          Activity
        </button>
        <button type="button" aria-pressed={showsPolicy} onClick={() => show(true)}>
          Policy
        </button>
        <Text span c="dimmed" size="xs" ml="auto" truncate>
          {latest ? <Untrusted text={`Latest: ${latest.kind} ${latest.text}`} /> : 'Nothing yet'}
        </Text>
        {problems > 0 && <span className={classes.problem}>{counted(problems, 'problem')}</span>}
      </div>
      <div ref={body}>
        {showsPolicy ? (
          <CodeBlock text={policy.join(';\n')} />
        ) : (
          <ol aria-label="The App’s activity" className={classes.entries}>
            {entries.map((entry) => (
              <Row key={entry.id} entry={entry} />
            ))}
          </ol>
        )}
      </div>
    </>
  )
}
