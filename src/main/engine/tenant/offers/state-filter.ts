import type { Instant } from '../../../../shared/domain.ts'
import type { ToolState } from '../../../../shared/tool-states.ts'
import type { SourceRecord } from '../sources/source.ts'

export interface StateFilterDeps {
  checks: {
    needsClient(source: SourceRecord): boolean
    failingSince(source: SourceRecord): Instant | undefined
  }
}

interface Wanted {
  state: ToolState | undefined
  waits_for_client: boolean | undefined
}

/** What has expired only because no client is using its Source is shown as waiting, not as expired. */
export function stateFilter(
  { checks }: StateFilterDeps,
  { state, waits_for_client: waits }: Wanted,
): (source: SourceRecord, stateOf: () => ToolState) => boolean {
  if (state === undefined && waits === undefined) return () => true
  return (source, stateOf) => {
    const actual = stateOf()
    const isWaiting =
      actual === 'expired' &&
      checks.needsClient(source) &&
      checks.failingSince(source) === undefined
    return (state ?? actual) === actual && (waits ?? isWaiting) === isWaiting
  }
}
