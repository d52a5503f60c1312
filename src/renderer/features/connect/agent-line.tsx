import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import { TextLink } from '../../components/link.tsx'
import { routeTo } from '../../services/route.ts'
import { ClientState, useClients } from './state.tsx'

export function AgentLine({ agent }: { agent: Agent }): ReactNode {
  const clients = useClients().data?.clients
  const client = clients?.find(({ set_up }) => set_up?.agent_id === agent.id)
  if (!client) {
    return (
      <Text c="dimmed" style={{ visibility: clients ? undefined : 'hidden' }}>
        <TextLink to={routeTo('/clients', { agent: agent.id })}>Set up a client</TextLink> to use
        this Agent, without copying a token.
      </Text>
    )
  }
  return (
    <Group gap="xs">
      <Text c="dimmed">
        Set up in <TextLink to={`/clients/${client.id}`}>{client.name}</TextLink>
      </Text>
      <ClientState client={client} />
    </Group>
  )
}
