import { Button, Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Client } from '../../../shared/contract/clients.ts'
import { BoxList } from '../../components/box-list.tsx'
import { Page, PageBody, Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { routeTo, useFilters } from '../../services/route.ts'
import { JoinedState, useJoined } from '../join/joined.tsx'
import { ClientState, useClients } from './state.tsx'

const JOIN_ROUTE = '/clients/team/join'

function ClientRow({ client }: { client: Client }): ReactNode {
  const [{ agent }] = useFilters()
  const teams = useJoined().data?.joined.filter((one) => one.client === client.id) ?? []
  const manage = client.set_up?.fault ? 'Fix' : 'Manage'
  const action = client.set_up && !agent ? manage : 'Set up'
  return (
    <Group component="li" wrap="nowrap">
      <div style={{ flex: 1, minWidth: 0 }}>
        <Group gap="xs">
          <Text fw={600}>{client.name}</Text>
          <ClientState client={client} />
          {teams.map((one) => (
            <JoinedState key={one.entries[0]} joined={one} />
          ))}
        </Group>
        <Text size="xs" c="dimmed" truncate="start" ta="left" title={client.file}>
          <bdi>{client.file}</bdi>
        </Text>
      </div>
      {teams.some(({ fault }) => fault) && (
        <Button component={Link} to={JOIN_ROUTE} variant="default">
          Show team
        </Button>
      )}
      <Button
        component={Link}
        to={routeTo(`/clients/${client.id}`, { agent })}
        variant="default"
        w={80}
        aria-label={`${action} ${client.name}`}
      >
        {action}
      </Button>
    </Group>
  )
}

function Clients(props: { title: string; description: string; clients: Client[] }): ReactNode {
  const { title, description, clients } = props
  if (clients.length === 0) return null
  return (
    <Section title={title} description={description}>
      <BoxList label={title}>
        {clients.map((client) => (
          <ClientRow key={client.id} client={client} />
        ))}
      </BoxList>
    </Section>
  )
}

export function ClientsScreen(): ReactNode {
  return (
    <Page
      title="Set up a client"
      parent={{ title: 'Agents', to: '/agents' }}
      actions={
        <Button component={Link} to={JOIN_ROUTE} variant="default">
          Join a team
        </Button>
      }
    >
      <QueryView query={useClients()}>
        {({ clients }) => (
          <PageBody narrow>
            <Clients
              title="On this machine"
              description="Each of a client’s servers keeps its name, and leads through the gateway. You see the change first, and can undo it."
              clients={clients.filter(({ found }) => found)}
            />
            <Clients
              title="Not found on this machine"
              description="Setting one up creates its config file, ready for when it is installed."
              clients={clients.filter(({ found }) => !found)}
            />
          </PageBody>
        )}
      </QueryView>
    </Page>
  )
}
