import { IconAlertTriangle, IconCircleCheck, IconProgress } from '@tabler/icons-react'
import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Client } from '../../../shared/contract/clients.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { Tag } from '../../components/badges.tsx'
import { useEngine } from '../../services/engine.ts'
import { useAgents } from '../../services/reads.ts'

export function useClients(): UseQueryResult<Output<'clients.list'>> {
  return useEngine('clients.list', {}, ['agents'])
}

/** The client's Agent, and its last request if one has come since the set-up. */
export function useContact({ set_up: setUp }: Client): { agent?: Agent; seenAt?: string } {
  const agent = useAgents().data?.agents.find(({ id }) => id === setUp?.agent_id)
  const seenAt = agent?.last_seen_at
  return setUp && seenAt && seenAt >= setUp.at ? { agent, seenAt } : { agent }
}

export function ClientState({ client }: { client: Client }): ReactNode {
  const { seenAt } = useContact(client)
  if (!client.set_up) return null
  if (client.set_up.agent_id === null) {
    return (
      <Tag tone="yellow" icon={IconAlertTriangle}>
        Its Agent was removed
      </Tag>
    )
  }
  if (seenAt)
    return (
      <Tag tone="green" icon={IconCircleCheck}>
        Connected
      </Tag>
    )
  return (
    <Tag tone="blue" icon={IconProgress}>
      Waiting for its first request
    </Tag>
  )
}
