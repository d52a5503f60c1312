import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Tool } from '../../../shared/contract/tools.ts'
import { TextLink } from '../../components/link.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { routeTo, useFilters } from '../../services/route.ts'
import { toolKey } from '../catalog/tool-rows.ts'

/** For a name that means no Tool: those that match it, by model name where they have one. */
export function Suggestions({ agent, tools }: { agent: Agent; tools: Tool[] }): ReactNode {
  const [filters] = useFilters()
  if (tools.length === 0) return null
  return (
    <Group gap="sm" style={{ rowGap: 4 }}>
      <Text c="dimmed">Did you mean</Text>
      {tools.map((one) => {
        const tool = one.model_tool_name ?? one.native_tool_name
        const source = one.model_tool_name === null ? one.source_id : null
        return (
          <TextLink
            key={toolKey(one)}
            to={routeTo(`/agents/${agent.id}`, { ...filters, tool, source })}
          >
            <Untrusted mono text={tool} />
            {source && <Untrusted text={` of ${one.source_name}`} />}
          </TextLink>
        )
      })}
    </Group>
  )
}
