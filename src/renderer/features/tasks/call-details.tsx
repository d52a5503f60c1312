import { Anchor, Group } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { CallDetail, RecordedCall } from '../../../shared/contract/tasks.ts'
import { REASON } from '../../../shared/explanations.ts'
import {
  clientLabel,
  explanationOf,
  KIND,
  missingPayload,
  payloadCaveat,
  WAITING,
} from '../../../shared/words/calls.ts'
import type { PayloadPart } from '../../../shared/words/calls.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { HELD } from '../../../shared/words/held-summary.ts'
import { roundsCaveat } from '../../../shared/words/rounds.ts'
import { CopyButton } from '../../components/copy.tsx'
import { EffectSummary } from '../../components/effect-summary.tsx'
import { formatFullTime } from '../../components/format.ts'
import { JsonView } from '../../components/json/json-view.tsx'
import { ToolResult } from '../../components/json/tool-result.tsx'
import { TextLink } from '../../components/link.tsx'
import { Facts } from '../../components/page.tsx'
import { PaneBody } from '../../components/split.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAgents } from '../../services/reads.ts'
import { routeTo } from '../../services/route.ts'
import { holdFacts } from '../held/hold-record.tsx'
import { RepeatOffer } from '../rules/repeat-offer.tsx'
import { RuleLinks } from '../rules/rule-links.tsx'
import { shortTaskId } from './call-filters.tsx'
import { CallState } from './call-table.tsx'
import { type RouteFilters, useTasksRoute } from './filters/selection.ts'
import { Review } from './review.tsx'
import { Rounds } from './rounds.tsx'
import classes from './tasks.module.css'

function Part({
  title,
  note,
  action,
  children,
}: {
  title: string
  note?: string
  action?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <section className={classes.part} aria-label={title}>
      <Group justify="space-between" align="baseline" wrap="nowrap">
        <h3>
          {title} {note && <span>{note}</span>}
        </h3>
        {action}
      </Group>
      {children}
    </section>
  )
}

/** The Outcomes that admission decides. */
const REFUSED = new Set<CallDetail['outcome']>(['blocked', 'denied', 'unsupported'])

function WhyLink({ call }: { call: CallDetail }): ReactNode {
  const { agent_id, model_tool_name, started_at: at } = call
  const tool = model_tool_name ?? call.native_tool_name
  // At a Source endpoint a Tool is called by its native name.
  const source = model_tool_name === null ? (call.source_id ?? undefined) : undefined
  const agents = useAgents().data?.agents ?? []
  // The Playground and deleted Agents have no screen to go to.
  if (call.sent || !tool || !REFUSED.has(call.outcome) || !agents.some(({ id }) => id === agent_id))
    return null
  return (
    <p>
      <TextLink to={routeTo(`/agents/${agent_id}`, { tab: 'why', tool, source, at })}>
        Why was it refused?
      </TextLink>
    </p>
  )
}

function whyUnfinished({ hold, waiting }: CallDetail): string {
  if (hold?.state === 'waiting') return HELD
  return waiting ? WAITING : 'No answer has come back yet.'
}

function OutcomePart({ call }: { call: CallDetail }): ReactNode {
  const words = explanationOf(call)
  // A Tool's own error is its result, which is shown below.
  const isResult = call.reason === 'tool_error' && call.result_json !== null
  const error = isResult || call.error === words?.meaning ? null : call.error
  return (
    <section className={classes.part} aria-label="Outcome">
      <Group gap={8}>
        <CallState call={call} />
        {call.reason && <strong>{REASON[call.reason].label}</strong>}
      </Group>
      <p>
        {words?.meaning ?? whyUnfinished(call)}{' '}
        {call.outcome !== 'succeeded' && !call.resolution && words?.nextStep}
      </p>
      {error && (
        <div className={classes.error}>
          <Untrusted text={error} block />
        </div>
      )}
      <WhyLink call={call} />
    </section>
  )
}

function factsOf(
  call: CallDetail,
  routeWith: (changes: RouteFilters) => string,
): Record<string, ReactNode> {
  const { id, task_id, source_id, native_tool_name, duration_ms, kind, session } = call
  const client = clientLabel(session)
  return {
    ...(kind !== 'tool' && {
      [KIND[kind]]: call.read_name && <Untrusted text={call.read_name} mono />,
    }),
    'Refused by': call.refused_by && <RuleLinks ids={[call.refused_by]} />,
    ...(call.hold && holdFacts(id, call.hold)),
    Agent: call.agent_name,
    Client: client && <Untrusted text={client} />,
    Folder: session?.folder && <Untrusted text={session.folder} mono />,
    Source: source_id && <TextLink to={`/sources/${source_id}`}>{call.source_name}</TextLink>,
    'Native name': native_tool_name && (
      <TextLink to={routeWith({ source: source_id ?? undefined, native_tool: native_tool_name })}>
        <Untrusted text={native_tool_name} mono />
      </TextLink>
    ),
    'Model name': native_tool_name && call.model_tool_name && (
      <Untrusted text={call.model_tool_name} mono />
    ),
    Started: formatFullTime(call.started_at),
    Duration:
      duration_ms === null
        ? null
        : `${formatDuration(duration_ms)}${call.sent ? '' : ', not sent'}`,
    Task: (
      <TextLink to={routeWith({ view: undefined, task: task_id })}>{shortTaskId(task_id)}</TextLink>
    ),
    [kind === 'tool' ? 'Call id' : 'Id']: (
      <Group gap={4} h={20} wrap="nowrap">
        <code>{id}</code>
        <CopyButton label="the Call id" value={id} />
      </Group>
    ),
  }
}

function Payload({ call, part }: { call: CallDetail; part: PayloadPart }): ReactNode {
  const json = call[`${part}_json`]
  const View = part === 'result' && !call.result_cut ? ToolResult : JsonView
  return (
    <Part title={part === 'result' ? 'Result' : 'Arguments'} note={payloadCaveat(call, part)}>
      {json === null ? (
        <p className={classes.quiet}>{missingPayload(call, part)}</p>
      ) : (
        <View json={json} />
      )}
    </Part>
  )
}

function RoundsPart({ call }: { call: CallDetail }): ReactNode {
  const [asJson, setAsJson] = useState(false)
  const caveat = roundsCaveat(call)
  const toggle = call.rounds.some((round) => round.question_json !== null) && (
    <Anchor component="button" size="xs" onClick={() => setAsJson(!asJson)}>
      {asJson ? 'Show as text' : 'Show as JSON'}
    </Anchor>
  )
  return (
    <Part title="Questions" action={toggle}>
      <Rounds rounds={call.rounds} asJson={asJson} />
      {caveat && <p className={classes.quiet}>{caveat}</p>}
    </Part>
  )
}

interface CallDetailsProps {
  call: CallDetail
  onResolved: ((call: RecordedCall) => void) | undefined
}

export function CallDetails({ call, onResolved }: CallDetailsProps): ReactNode {
  const routeWith = useTasksRoute()
  return (
    <PaneBody>
      <OutcomePart call={call} />
      {call.outcome === 'outcome_unknown' && call.kind === 'tool' && (
        <>
          <Review call={call} onResolved={onResolved} />
          {call.resolution?.verdict !== 'did_not_run' && <RepeatOffer agentId={call.agent_id} />}
        </>
      )}
      <Facts facts={factsOf(call, routeWith)} />
      <Payload call={call} part="arguments" />
      {call.round_count > 0 && <RoundsPart call={call} />}
      <Payload call={call} part="result" />
      {call.effect && (
        <Part title="Effect estimate">
          <EffectSummary effect={call.effect} />
        </Part>
      )}
      {call.definition_json && (
        <details className={classes.definition}>
          <summary>The definition at the time</summary>
          <JsonView json={call.definition_json} />
        </details>
      )}
    </PaneBody>
  )
}
