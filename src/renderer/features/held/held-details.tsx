import { Anchor, Group } from '@mantine/core'
import { type ReactNode, type Ref, useState } from 'react'
import type { HeldCall } from '../../../shared/contract/held.ts'
import { CopyButton } from '../../components/copy.tsx'
import { EffectLabel, EffectSummary } from '../../components/effect-summary.tsx'
import { TextLink } from '../../components/link.tsx'
import { Notice } from '../../components/notice.tsx'
import { Facts } from '../../components/page.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { routeTo } from '../../services/route.ts'
import { RuleLinks } from '../rules/rule-links.tsx'
import { useLatest } from './held-call.ts'
import { WholeJson } from './whole-json.tsx'
import classes from './held.module.css'

const NO_SESSION = 'None. “This session” is all of this Agent’s requests that have none.'

export function HeldBy({ call }: { call: HeldCall }): ReactNode {
  return <RuleLinks ids={useLatest(call).rule_ids} />
}

function factsOf(call: HeldCall): Record<string, ReactNode> {
  const { agent_name, client_name, folder, source_id, source_name } = call
  return {
    Agent: (
      <>
        <Untrusted text={agent_name} />
        {client_name && (
          <span className={classes.quiet}>
            {' · '}
            <Untrusted text={client_name} />
          </span>
        )}
      </>
    ),
    Folder: folder ? (
      <Untrusted mono text={folder} />
    ) : (
      <span className={classes.quiet}>Not known</span>
    ),
    'Calls from': call.remote,
    Session: call.session_kind === 'agent' && call.run_id === null ? NO_SESSION : null,
    Source: (
      <TextLink to={`/sources/${source_id}`}>
        <Untrusted text={source_name} />
      </TextLink>
    ),
    Effect: <EffectLabel effect={call.effect} />,
    'Held by': <HeldBy call={call} />,
  }
}

export function Repeats({ call }: { call: HeldCall }): ReactNode {
  const { repeats_call_id: earlier, agent_id } = useLatest(call)
  if (earlier === null) return null
  return (
    <Notice tone="yellow" title="This repeats a Call that may already have run">
      <span>
        Allowing it may do the same work twice.{' '}
        <TextLink to={routeTo('/tasks', { agent: agent_id, call: earlier })}>
          Show the earlier Call
        </TextLink>
      </span>
    </Notice>
  )
}

interface SentProps {
  call: HeldCall
  /** The arguments, which are the last tab stop before the answers. */
  ref?: Ref<HTMLDivElement>
}

/** All that the server gets if the Call is allowed. */
export function WhatIsSent({ call, ref }: SentProps): ReactNode {
  const [asJson, setAsJson] = useState(false)
  return (
    <div className={classes.part}>
      <Group gap={8} wrap="nowrap">
        <h3>Arguments {call.masked && <span>Secrets are masked.</span>}</h3>
        <Anchor component="button" size="xs" onClick={() => setAsJson(!asJson)}>
          {asJson ? 'Show as text' : 'Show as JSON'}
        </Anchor>
        <CopyButton label="the arguments" value={call.arguments_json} />
      </Group>
      <div ref={ref} role="region" aria-label="Arguments" tabIndex={0} className={classes.read}>
        <WholeJson json={call.arguments_json} asJson={asJson} />
      </div>
      {call.extras_json !== null && (
        <>
          <h3>Sent with them</h3>
          <WholeJson json={call.extras_json} asJson={asJson} />
        </>
      )}
    </div>
  )
}

export function HeldDetails({ call, ref }: SentProps): ReactNode {
  return (
    <>
      <Repeats call={call} />
      <Facts facts={factsOf(call)} />
      <WhatIsSent call={call} ref={ref} />
      <div className={classes.part}>
        <h3>Effect estimate</h3>
        <EffectSummary effect={call.effect} />
      </div>
    </>
  )
}
