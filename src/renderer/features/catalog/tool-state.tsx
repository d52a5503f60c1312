import type { ReactNode } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { ToolStateBadge } from '../../components/badges.tsx'
import { useSources } from '../../services/reads.ts'

/** A Tool's state, with Failing beside it while its Source's Checks fail. */
export function StateOfTool({ tool }: { tool: Tool }): ReactNode {
  const source = useSources().data?.sources.find(({ source_id }) => source_id === tool.source_id)
  return <ToolStateBadge state={tool.state} failing={Boolean(source?.failing_since)} />
}
