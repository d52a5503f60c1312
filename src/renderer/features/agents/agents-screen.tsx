import { Button, Text } from '@mantine/core'
import { IconPlus, IconRobot } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import { counted, formatCount } from '../../../shared/text.ts'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { Page } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAgents } from '../../services/reads.ts'
import { navigate, useFilters } from '../../services/route.ts'
import { clientName } from './client-select.tsx'
import { NewAgent } from './new-agent.tsx'

const COLUMNS: Column<Agent>[] = [
  {
    header: 'Agent',
    width: '2fr',
    cell: ({ name }) => (
      <Text span fw={500}>
        <Untrusted text={name} />
      </Text>
    ),
  },
  {
    header: 'Client',
    cell: ({ client }) =>
      clientName(client) ?? (
        <Text span c="dimmed">
          Other
        </Text>
      ),
  },
  {
    header: 'Sources',
    width: 70,
    align: 'right',
    cell: ({ source_ids }) => formatCount(source_ids.length),
  },
  {
    header: 'Tools offered',
    width: 100,
    align: 'right',
    cell: (agent) => formatCount(agent.offered_tool_count),
  },
  {
    header: 'Last seen',
    width: 120,
    align: 'right',
    cell: ({ last_seen_at }) =>
      last_seen_at ? (
        <RelativeTime at={last_seen_at} />
      ) : (
        <Text span c="dimmed">
          Never
        </Text>
      ),
  },
]

export function AgentsScreen(): ReactNode {
  const query = useAgents()
  const [filters, setFilters] = useFilters()
  const count = query.isSuccess ? query.data.agents.length : 0
  const create = (
    <>
      <Button component={Link} to="/clients" variant={count > 0 ? 'default' : 'filled'}>
        Set up a client
      </Button>
      <Button
        variant={count > 0 ? 'filled' : 'default'}
        leftSection={<IconPlus size={15} />}
        onClick={() => setFilters({ new: '1' }, { replace: true })}
      >
        Create Agent
      </Button>
    </>
  )
  return (
    <Page title="Agents" meta={count > 0 && counted(count, 'Agent')} actions={count > 0 && create}>
      <QueryView query={query}>
        {({ agents }) =>
          agents.length === 0 ? (
            <Empty icon={IconRobot} title="No Agents yet" action={create}>
              An Agent is a client’s identity at the gateway. It has its own token, and is offered
              the Tools of the Sources that you assign to it.
            </Empty>
          ) : (
            <DataTable
              label="Agents"
              columns={COLUMNS}
              rows={agents}
              rowHeight={40}
              rowKey={({ id }) => id}
              onOpen={({ id }) => navigate(`/agents/${id}`)}
            />
          )
        }
      </QueryView>
      {filters.new && (
        <NewAgent onClose={() => setFilters({ new: undefined }, { replace: true })} />
      )}
    </Page>
  )
}
