import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import { TextLink } from '../../components/link.tsx'
import { routeTo, useFilters } from '../../services/route.ts'

/** For a name that means no Tool, such as a native name: the model names that match it. */
export function Suggestions({ agent, names }: { agent: Agent; names: string[] }): ReactNode {
  const [filters] = useFilters()
  if (names.length === 0) return null
  return (
    <Group gap="sm" style={{ rowGap: 4 }}>
      <Text c="dimmed">Did you mean</Text>
      {names.map((tool) => (
        <TextLink key={tool} to={routeTo(`/agents/${agent.id}`, { ...filters, tool })}>
          <code>{tool}</code>
        </TextLink>
      ))}
    </Group>
  )
}
