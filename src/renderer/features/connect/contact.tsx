import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Client } from '../../../shared/contract/clients.ts'
import { counted } from '../../../shared/text.ts'
import { CLIENT_FAULTS } from '../../../shared/words/clients.ts'
import { Notice } from '../../components/notice.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAgents } from '../../services/reads.ts'

/** Whether a client that is set up can reach the gateway, and has yet. */
export function Contact({ client }: { client: Client }): ReactNode {
  const { agent_id: agentId, last_request_at: seenAt, fault } = client.set_up ?? {}
  const agent = useAgents().data?.agents.find(({ id }) => id === agentId)
  if (fault) {
    const { label, fixFirst = 'Set it up again, or undo.' } = CLIENT_FAULTS[fault.code]
    return (
      <Notice tone="yellow" title={label}>
        <Untrusted text={`${fault.message} ${fixFirst}`} block />
      </Notice>
    )
  }
  if (!agent) return null
  const action = (
    <Button component={Link} to={`/agents/${agent.id}`} variant="default">
      Open its Agent
    </Button>
  )
  if (!seenAt) {
    return (
      <Notice tone="blue" title="Waiting for its first request" action={action}>
        Restart {client.name}, so that it loads the change.
      </Notice>
    )
  }
  return (
    <Notice tone="green" title={`${client.name} is connected`} action={action}>
      Its last request came <RelativeTime at={seenAt} />. It is offered{' '}
      {counted(agent.offered_tool_count, 'Tool')}.
    </Notice>
  )
}
