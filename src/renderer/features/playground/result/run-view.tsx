import { Anchor, Group, Progress, Text } from '@mantine/core'
import { memo, type ReactNode, useState } from 'react'
import { PLAYGROUND } from '../../../../shared/domain.ts'
import { REASON } from '../../../../shared/explanations.ts'
import { explanationOf } from '../../../../shared/words/calls.ts'
import { formatDuration } from '../../../../shared/words/durations.ts'
import { Slot } from '../../../app/slot.tsx'
import { HeldBadge, OutcomeBadge, Tag } from '../../../components/badges.tsx'
import { shortcutLabel } from '../../../components/format.ts'
import { JsonView } from '../../../components/json/json-view.tsx'
import { ToolResult } from '../../../components/json/tool-result.tsx'
import { TextLink } from '../../../components/link.tsx'
import { Notice } from '../../../components/notice.tsx'
import { Time } from '../../../components/time.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { UseExtended } from '../../../components/use-extended.tsx'
import { useAtNow } from '../../../services/now.ts'
import { useHeldCalls } from '../../../services/reads.ts'
import { routeTo } from '../../../services/route.ts'
import { HeldRun } from '../../held/held-run.tsx'
import { UnsentNote } from '../../held/hold-record.tsx'
import { RepeatOffer } from '../../rules/repeat-offer.tsx'
import type { Run } from '../state/benches.ts'
import { useQuestionOf, useSession } from '../state/session.ts'
import { routeOf, type Subject, subjectAt, VERBS } from '../state/subject.ts'
import { ServerError } from './server-error.tsx'
import classes from '../parts/playground.module.css'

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

function UnderWay({ source, run }: { source: string; run: Run }): ReactNode {
  const mcpTask = useSession(source, (state) => state.mcp_tasks.find((it) => it.run_id === run.id))
  const isAsked = useQuestionOf(source, run.id) !== undefined
  const seconds = useAtNow((now) => Math.floor((now - Date.parse(run.since)) / 1000))
  const { progress, total, message } = (run.phase === 'running' && run.progress) || {}
  const steps =
    progress === undefined ? undefined : total ? `${progress} of ${total}` : String(progress)
  const waiting =
    run.phase === 'restarting'
      ? 'Restarting the server and checking its catalog'
      : `Waiting for ${isAsked ? 'your answer' : 'the server'}`
  return (
    <>
      {mcpTask && (
        <div>
          <Tag tone="blue">
            MCP task: <Untrusted text={mcpTask.status.replaceAll('_', ' ')} />
          </Tag>{' '}
          <Untrusted text={mcpTask.status_message ?? ''} />
        </div>
      )}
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

function Running({ source, run }: { source: string; run: Run }): ReactNode {
  const held = useHeldCalls().data?.calls.find(({ run_id }) => run_id === run.id)
  return (
    <Frame head={held ? <HeldBadge /> : <OutcomeBadge outcome={null} />}>
      {held ? <HeldRun key={held.id} id={held.id} /> : <UnderWay source={source} run={run} />}
    </Frame>
  )
}

interface EndedProps {
  run: Run & { phase: 'ended' }
  source: string
  definitionJson: string | undefined
}

function Ended({ run, source, definitionJson }: EndedProps): ReactNode {
  const { call, sentJson, agent } = run
  const { id: callId } = call
  const [raw, setRaw] = useState(false)
  const words = callId === undefined ? undefined : explanationOf(call)
  const isStrict = useSession(source, (state) => state.tools_only)
  const { result_json: json, error_json: errorJson } = call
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
      <Group gap={8} wrap="nowrap">
        {json !== null && (
          <Anchor component="button" size="xs" aria-pressed={raw} onClick={() => setRaw(!raw)}>
            {raw ? 'Formatted' : 'Raw'}
          </Anchor>
        )}
        {callId !== undefined && (
          <>
            <Text span size="xs">
              <TextLink to={routeTo('/tasks', { agent: call.agent_id, call: callId })}>
                Details
              </TextLink>
            </Text>
            <Slot name="call.actions" props={{ callId }} />
          </>
        )}
      </Group>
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
          {(reason === 'input_required' || reason === 'task_handle') && isStrict && (
            <Group mt={6}>
              <UseExtended source={source} />
            </Group>
          )}
        </Notice>
      )}
      {call.outcome === 'outcome_unknown' && (call.kind ?? 'tool') === 'tool' && (
        <RepeatOffer agentId={call.agent_id} />
      )}
      {callId !== undefined && <UnsentNote callId={callId} />}
      {call.result_cut && (
        <Text size="xs" c="dimmed">
          This result was cut when it was recorded.
        </Text>
      )}
      {json !== null &&
        definitionJson !== undefined &&
        callId !== undefined &&
        !call.result_cut && (
          <Slot
            name="playground.result"
            props={{
              sourceId: source,
              agent,
              definitionJson,
              callId,
              recorded: run.id === callId,
              argumentsJson: sentJson,
              resultJson: json,
            }}
          />
        )}
      {json !== null &&
        (raw ? (
          <JsonView json={json} />
        ) : (
          <ToolResult json={json} routeOf={(uri) => routeOf(subjectAt(source, uri))} />
        ))}
      {errorJson && <ServerError json={errorJson} />}
      {json === null && call.outcome === 'succeeded' && (
        <Text c="dimmed">The result was not retained.</Text>
      )}
    </Frame>
  )
}

const PURPOSES = {
  tool: 'call this Tool',
  prompt: 'get this prompt',
  resource: 'read this resource',
  template: 'read the resource at this URI',
  request: 'send this request',
}

interface RunViewProps {
  run: Run | undefined
  subject: Subject
  canRun: boolean
  /** A Tool's. */
  definitionJson?: string
}

/** The latest run: its progress, then its Outcome, timing and result. */
export const RunView = memo(function RunView(props: RunViewProps): ReactNode {
  const { subject, run, canRun, definitionJson } = props
  const { source, kind } = subject
  switch (run?.phase) {
    case undefined:
      return (
        <Frame>
          <Text c="dimmed">
            {canRun
              ? `Press ${VERBS[kind]} or ${shortcutLabel('↵')} to ${PURPOSES[kind]}.`
              : 'No result.'}
          </Text>
        </Frame>
      )
    case 'restarting':
    case 'running':
      return <Running source={source} run={run} />
    case 'not_started':
      return (
        <Frame>
          <Notice tone="red" title="The Check after the restart failed, so no Call was made">
            <Cause text={run.failure} />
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
      return <Ended key={run.id} run={run} source={source} definitionJson={definitionJson} />
  }
})
