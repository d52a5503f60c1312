import { canonicalJson } from '../../mcp/json.ts'
import type { Source, SourceOptions } from '../contract/sources.ts'
import type { Target } from '../contract/target.ts'

const STARTED_WITH = ['contract', 'share', 'follow_client'] as const

/** Whether saving this change ends the Source's processes, so that its sessions are cut. */
export function endsProcesses(
  source: Source,
  change: Partial<SourceOptions> & { target?: Target },
): boolean {
  const { target = source.target, revision = source.revision } = change
  return (
    canonicalJson(target) !== canonicalJson(source.target) ||
    (revision ?? null) !== (source.revision ?? null) ||
    STARTED_WITH.some((key) => (change[key] ?? source[key]) !== source[key])
  )
}
