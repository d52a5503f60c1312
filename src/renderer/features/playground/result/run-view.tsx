import { Anchor, Progress, Text } from '@mantine/core'
import { memo, type ReactNode, useState } from 'react'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { explanationOf } from '../../../../shared/words/calls.ts'
import { formatDuration } from '../../../../shared/words/durations.ts'
import { Slot } from '../../../app/slot.tsx'
import { OutcomeBadge } from '../../../components/badges.tsx'
import { shortcutLabel } from '../../../components/format.ts'
import { JsonView } from '../../../components/json/json-view.tsx'
import { ToolResult } from '../../../components/json/tool-result.tsx'
import { TextLink } from '../../../components/link.tsx'
import { Notice } from '../../../components/notice.tsx'
import { Time } from '../../../components/time.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useAtNow } from '../../../services/now.ts'
import { routeTo } from '../../../services/route.ts'
import type { Run } from '../benches.ts'
import classes from '../playground.module.css'

function Frame({ head, children }: { head?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section aria-label="Result" className={classes.column}>
      <div className={classes.paneHead} aria-live="polite">
        <h3>Result</h3>
        {head}
      </div>
      <div className={classes.result}>{children}</div>
    </section>
  )
}

function Cause({ text }: { text: string }): ReactNode {
  return (
    <div className={classes.cause}>
      <Untrusted block mono text={text} />
    </div>
  )
}

function UnderWay({ run }: { run: Run }): ReactNode {
  const seconds = useAtNow((now) => Math.floor((now - Date.parse(run.since)) / 1000))
  const { progress, total, message } = (run.phase === 'running' && run.progress) || {}
  const steps =
    progress === undefined ? undefined : total ? `${progress} of ${total}` : String(progress)
  const waiting =
    run.phase === 'restarting'
      ? 'Restarting the server and checking its catalog'
      : 'Waiting for the server'
  return (
    <>
      {progress !== undefined && Boolean(total) && (
        <Progress
          aria-label="Progress"
          size="sm"
          value={Math.min(100, (100 * progress) / (total ?? 1))}
        />
      )}
      <Text c="dimmed">
        <Untrusted
          text={[message ?? waiting, steps, seconds > 0 && formatDuration(seconds * 1000)]
            .filter(Boolean)
            .join(' · ')}
        />
      </Text>
    </>
  )
}

interface EndedProps {
  run: Run & { phase: 'ended' }
  definitionJson: string
}

function Ended({ run: { call, sentJson }, definitionJson }: EndedProps): ReactNode {
  const [raw, setRaw] = useState(false)
  const words = explanationOf(call)
  const { result_json: json } = call
  const head = (
    <>
      <OutcomeBadge outcome={call.outcome} />
      <Text span c="dimmed" size="xs" mr="auto" truncate>
        {call.duration_ms !== null && formatDuration(call.duration_ms)}
        <span className={classes.whenWide}>
          {' '}
          · <Time at={call.started_at} />
          {call.agent_id !== PLAYGROUND.id && ` · ${call.agent_name}`}
        </span>
      </Text>
      {json !== null && (
        <Anchor component="button" size="xs" aria-pressed={raw} onClick={() => setRaw(!raw)}>
          {raw ? 'Formatted' : 'Raw'}
        </Anchor>
      )}
      <Text span size="xs">
        <TextLink to={routeTo('/tasks', { agent: call.agent_id, call: call.id })}>Details</TextLink>
      </Text>
      <Slot name="call.actions" props={{ callId: call.id }} />
    </>
  )
  // A Tool's own error is in its result, which needs no introduction.
  const reason = json !== null && call.reason === 'tool_error' ? null : call.reason
  return (
    <Frame head={head}>
      {reason && (
        <Notice tone={call.outcome === 'failed' ? 'red' : 'yellow'} title={REASON[reason].label}>
          {call.error !== null && call.error !== words?.meaning && <Cause text={call.error} />}
          {words?.meaning} {words?.nextStep}
        </Notice>
      )}
      {call.result_cut && (
        <Text size="xs" c="dimmed">
          This result was cut when it was recorded.
        </Text>
      )}
      {json !== null && call.source_id !== null && !call.result_cut && (
        <Slot
          name="playground.result"
          props={{
            sourceId: call.source_id,
            definitionJson,
            callId: call.id,
            argumentsJson: sentJson,
            resultJson: json,
          }}
        />
      )}
      {json !== null && (raw ? <JsonView json={json} /> : <ToolResult json={json} />)}
      {json === null && call.outcome === 'succeeded' && (
        <Text c="dimmed">The result was not retained.</Text>
      )}
    </Frame>
  )
}

interface RunViewProps {
  run: Run | undefined
  canRun: boolean
  definitionJson: string
}

/** The latest run of a Tool: its progress, then its Outcome, timing and result. */
export const RunView = memo(function RunView({
  run,
  canRun,
  definitionJson,
}: RunViewProps): ReactNode {
  switch (run?.phase) {
    case undefined:
      return (
        <Frame>
          <Text c="dimmed">
            {canRun ? `Press Run or ${shortcutLabel('↵')} to call this Tool.` : 'No result.'}
          </Text>
        </Frame>
      )
    case 'restarting':
    case 'running':
      return (
        <Frame head={<OutcomeBadge outcome={null} />}>
          <UnderWay run={run} />
        </Frame>
      )
    case 'not_started':
      return (
        <Frame>
          <Notice tone="red" title="The Check after the restart failed, so no Call was made">
            <Cause text={run.failure.message} />
            {run.failure.next_step}
          </Notice>
        </Frame>
      )
    case 'refused':
      return (
        <Frame>
          <Notice tone="red" title={run.message} />
        </Frame>
      )
    case 'ended':
      return <Ended key={run.id} run={run} definitionJson={definitionJson} />
  }
})
