import { IconAlertTriangle, IconEye } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { INCOMPATIBILITY, REASON } from '../../../shared/explanations.ts'
import { FreshnessBadge, Tag } from '../../components/badges.tsx'

/** The first thing that keeps a Tool from being offered, or else its freshness. */
export function ToolState({ tool }: { tool: Tool }): ReactNode {
  if (tool.reasons.length > 0) {
    const title = tool.reasons.map((reason) => INCOMPATIBILITY[reason].label).join('\n')
    return (
      <Tag tone="yellow" icon={IconAlertTriangle} title={title}>
        Incompatible
      </Tag>
    )
  }
  if (!tool.awaiting_review || tool.freshness === 'expired')
    return <FreshnessBadge freshness={tool.freshness} />
  return (
    <Tag tone="blue" icon={IconEye} title={REASON.awaiting_review.meaning}>
      {REASON.awaiting_review.label}
    </Tag>
  )
}
