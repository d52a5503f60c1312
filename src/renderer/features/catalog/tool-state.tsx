import type { ReactNode } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { waitsForClient } from '../../../shared/words/sessions.ts'
import { NeedsClientBadge, ToolStateBadge } from '../../components/badges.tsx'
import { useListedSource } from '../../services/reads.ts'

/** Whether a Tool has expired only because no client is using its Source. */
export function useWaitsForClient({
  source_id,
  state,
}: Pick<Tool, 'source_id' | 'state'>): boolean {
  const source = useListedSource(source_id)
  return state === 'expired' && source !== undefined && waitsForClient(source)
}

/** A Tool's state, with Failing beside it while its Source's Checks fail. */
export function StateOfTool({ tool }: { tool: Tool }): ReactNode {
  const source = useListedSource(tool.source_id)
  if (useWaitsForClient(tool)) return <NeedsClientBadge />
  return <ToolStateBadge state={tool.state} failing={Boolean(source?.failing_since)} />
}
