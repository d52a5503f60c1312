import { Button, Group, Stack } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link, useParams } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import { Slot, slotTabs } from '../../app/slot.tsx'
import { Tag } from '../../components/badges.tsx'
import { Page } from '../../components/page.tsx'
import { RouteTabs } from '../../components/route-tabs.tsx'
import type { Tab } from '../../components/route-tabs.tsx'
import { QueryView } from '../../components/states.tsx'
import { RelativeTime } from '../../components/time.tsx'
import { useEngine } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import { AgentSettings } from './agent-settings.tsx'
import { AgentTools } from './agent-tools.tsx'
import { Assignments } from './assignments.tsx'
import { ChangedNames } from './changed-names.tsx'
import { InviteButton } from './invite-button.tsx'

function tabsOf(agent: Agent): Tab[] {
  return [
    { id: 'tools', title: 'Tools', content: <AgentTools agent={agent} /> },
    { id: 'sources', title: 'Sources', content: <Assignments agent={agent} /> },
    ...slotTabs('agent.tab', { agent }),
    { id: 'settings', title: 'Settings', content: <AgentSettings agent={agent} /> },
  ]
}

function Seen({ agent }: { agent: Agent }): ReactNode {
  return (
    <>
      {agent.search_mode && <Tag tone="blue">Search mode</Tag>}
      <span>
        {agent.last_seen_at ? (
          <>
            Last seen <RelativeTime at={agent.last_seen_at} />
          </>
        ) : (
          'Never seen'
        )}
      </span>
    </>
  )
}

/** One line that is there from the start, so that a slow panel does not push the tabs down. */
function Summary({ agent }: { agent: Agent }): ReactNode {
  return (
    <Stack gap="xs">
      <Group mih={20} justify="space-between" style={{ rowGap: 4 }}>
        <Slot name="agent.summary" props={{ agent }} />
      </Group>
      <ChangedNames agent={agent} />
    </Stack>
  )
}

function AgentPage({ id }: { id: string }): ReactNode {
  const query = useEngine('agents.get', { agent: id }, ['agents', 'sources', 'catalog'])
  const known = query.isError ? undefined : query.data
  const links = Object.entries({ Calls: '/tasks', Analytics: '/analytics' }).map(
    ([label, path]) => (
      <Button key={path} component={Link} to={routeTo(path, { agent: id })} variant="default">
        {label}
      </Button>
    ),
  )
  return (
    <Page
      title={known?.name ?? 'Agent'}
      parent={{ title: 'Agents', to: '/agents' }}
      meta={known && <Seen agent={known} />}
      actions={
        known && (
          <>
            {links}
            <InviteButton agent={known} />
          </>
        )
      }
    >
      <QueryView query={query}>
        {(agent) => <RouteTabs above={<Summary agent={agent} />} tabs={tabsOf(agent)} />}
      </QueryView>
    </Page>
  )
}

export function AgentScreen(): ReactNode {
  const { id = '' } = useParams()
  return <AgentPage key={id} id={id} />
}
