import { Group, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Output } from '../../../shared/contract/index.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { toolKey } from '../catalog/tool-rows.ts'
import { RowSwitch } from './row-switch.tsx'

interface OtherSwitchesProps {
  agent: Agent
  switches: Output<'agents.tools'>['other_switches']
}

/** Switches on Tools that have no row now, such as one that only some sessions list. */
export function OtherSwitches({ agent, switches }: OtherSwitchesProps): ReactNode {
  const switchTool = useAction('agents.switchTool')
  if (switches.length === 0) return null
  return (
    <Group
      component="section"
      aria-label="Switched off, and not listed now"
      flex="none"
      px={20}
      py="xs"
      mah={96}
      style={{
        rowGap: 4,
        overflowY: 'auto',
        borderTop: '1px solid var(--mantine-color-default-border)',
      }}
    >
      <Text c="dimmed">Switched off, and not listed now:</Text>
      {switches.map((one) => {
        const { source_id: source, source_name: sourceName, native_tool_name: tool } = one
        return (
          <Group key={toolKey(one)} gap={6} wrap="nowrap">
            <RowSwitch
              label={tool}
              on={false}
              onToggle={() => switchTool.mutate({ agent: agent.id, source, tool, on: true })}
            />
            <Untrusted text={tool} mono />
            <Text span size="xs" c="dimmed">
              <Untrusted text={sourceName} />
            </Text>
          </Group>
        )
      })}
    </Group>
  )
}
