import { Button, Text } from '@mantine/core'
import { IconPlus } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import { PageBody, Section } from '../../components/page.tsx'
import { QueryView } from '../../components/states.tsx'
import { useRules } from '../../services/reads.ts'
import { routeTo } from '../../services/route.ts'
import { Presets } from './presets.tsx'
import { RuleList } from './rule-list.tsx'

export function AgentRules({ agent: { id } }: { agent: Agent }): ReactNode {
  const query = useRules()
  const own = query.data?.rules.filter(({ agent_id }) => (agent_id ?? id) === id) ?? []
  const add = (
    <Button
      component={Link}
      to={routeTo('/rules/new', { agent: id, from: id })}
      variant="default"
      leftSection={<IconPlus size={15} />}
    >
      Add rule
    </Button>
  )
  return (
    <QueryView query={query}>
      {() => (
        <PageBody narrow divided>
          <Presets agentId={id} />
          <Section
            title="Rules that bind it"
            description="Its own, and those for every Agent."
            actions={add}
          >
            {own.length > 0 ? (
              <RuleList rules={own} from={id} />
            ) : (
              <Text c="dimmed">None yet.</Text>
            )}
          </Section>
        </PageBody>
      )}
    </QueryView>
  )
}
