import { Group } from '@mantine/core'
import { IconAlertTriangle } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { counted, formatCount } from '../../../shared/text.ts'
import type { SlotProps } from '../../app/feature.ts'
import { Tag } from '../../components/badges.tsx'
import { TextLink } from '../../components/link.tsx'
import { routeTo } from '../../services/route.ts'
import { useFit } from './use-fit.ts'

export function AgentSummary({ agent }: SlotProps['agent.summary']): ReactNode {
  const { data: report } = useFit({ agent: agent.id })
  if (!report || report.tool_count === 0) return null
  const over = report.limits.find(({ ok }) => !ok)
  const instructions = report.items
    .filter(({ type }) => type === 'instructions')
    .reduce((sum, { tokens }) => sum + tokens, 0)
  return (
    <Group gap="xs">
      <TextLink to={routeTo(`/agents/${agent.id}`, { tab: 'fit' })}>
        {counted(report.listed.tool_count, 'Tool')} listed, about{' '}
        {counted(report.listed.tokens, 'token')}
        {instructions > 0 && ` and ${formatCount(instructions)} of instructions`} (an estimate)
      </TextLink>
      {over && (
        <Tag tone="yellow" icon={IconAlertTriangle} title={over.message}>
          Over a limit of {over.of}
        </Tag>
      )}
    </Group>
  )
}
