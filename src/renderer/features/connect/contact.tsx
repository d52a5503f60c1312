import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Client } from '../../../shared/contract/clients.ts'
import { counted } from '../../../shared/text.ts'
import { Notice } from '../../components/notice.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { useContact } from './state.tsx'

/** Whether a client that is set up has reached the gateway yet. */
export function Contact({ client }: { client: Client }): ReactNode {
  const { agent, seenAt } = useContact(client)
  if (client.set_up?.agent_id === null) {
    return (
      <Notice tone="yellow" title="Its Agent was removed">
        The token in its config no longer works. Set it up again, or undo.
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
