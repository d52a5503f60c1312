import { ActionIcon, Anchor, Group, Text } from '@mantine/core'
import { IconListDetails } from '@tabler/icons-react'
import { useMemo } from 'react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { counted, formatCount, formatRate } from '../../../shared/text.ts'
import { useEngine } from '../../services/engine.ts'
import { routeTo } from '../../services/route.ts'
import { toolKey } from '../catalog/tool-rows.ts'

interface ToolId {
  source_id: string
  native_tool_name: string
}

function quiet(text: string): ReactNode {
  return (
    <Text span c="dimmed">
      {text}
    </Text>
  )
}

/** The "Success, 7 days" cell of each of an Agent's Tools, linked to the same figures in Analytics and to their Calls. */
export function useSuccessCell(agent: string): (tool: ToolId) => ReactNode {
  const { data, isError } = useEngine('analytics.toolSuccess', { agent }, ['calls'])
  const byTool = useMemo(() => new Map(data?.tools.map((tool) => [toolKey(tool), tool])), [data])
  return (tool) => {
    if (isError) return quiet('Not available')
    if (!data) return quiet('Loading')
    const {
      succeeded = 0,
      failed = 0,
      confirmed_success_rate: rate = null,
    } = byTool.get(toolKey(tool)) ?? {}
    if (succeeded + failed === 0) return quiet('No confirmed calls')
    const { since, until } = data
    const filters = {
      agent,
      source: tool.source_id,
      native_tool: tool.native_tool_name,
      since,
      until,
    }
    const confirmed = succeeded + failed
    const listLabel = `List the ${counted(confirmed, 'confirmed Call')}`
    return (
      <Group gap={4} wrap="nowrap" display="inline-flex">
        <Anchor component={Link} to={routeTo('/analytics', filters)}>
          {rate === null ? succeeded : formatRate(rate)} of {formatCount(confirmed)}
        </Anchor>
        <ActionIcon
          component={Link}
          to={routeTo('/tasks', { ...filters, outcome: 'confirmed' })}
          size="sm"
          variant="subtle"
          color="gray"
          aria-label={listLabel}
          title={listLabel}
        >
          <IconListDetails size={14} />
        </ActionIcon>
      </Group>
    )
  }
}
