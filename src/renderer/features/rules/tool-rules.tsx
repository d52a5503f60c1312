import { Button } from '@mantine/core'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { SlotProps } from '../../app/feature.ts'
import { Section } from '../../components/page.tsx'
import { routeTo } from '../../services/route.ts'
import { useBearing } from './bearing.tsx'
import { RuleLinks } from './rule-links.tsx'

export function ToolRules({ tool }: SlotProps['tool.detail']): ReactNode {
  const ids = useBearing()?.(tool).map(({ rule }) => rule.id) ?? []
  const add = (
    <Button
      component={Link}
      to={routeTo('/rules/new', { source: tool.source_id, tool: tool.native_tool_name })}
      variant="default"
      size="xs"
    >
      Add rule
    </Button>
  )
  return (
    <Section
      title="Rules"
      description={ids.length === 0 && 'None bears on this Tool.'}
      actions={add}
    >
      {ids.length > 0 && <RuleLinks ids={ids} />}
    </Section>
  )
}
