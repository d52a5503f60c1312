import type { ReactNode } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { toolWaitsForClient } from '../../../shared/words/sessions.ts'
import { NeedsClientBadge, ToolStateBadge } from '../../components/badges.tsx'
import { useListedSource } from '../../services/reads.ts'

export function useWaitsForClient({
  source_id,
  state,
}: Pick<Tool, 'source_id' | 'state'>): boolean {
  return toolWaitsForClient(state, useListedSource(source_id))
}

/** A Tool's state, with Failing beside it while its Source's Checks fail. */
export function StateOfTool({ tool }: { tool: Pick<Tool, 'source_id' | 'state'> }): ReactNode {
  const source = useListedSource(tool.source_id)
  if (toolWaitsForClient(tool.state, source)) return <NeedsClientBadge />
  return <ToolStateBadge state={tool.state} failing={Boolean(source?.failing_since)} />
}
