import { counted } from '../../../shared/text.ts'
import { MINUTE } from '../../../shared/time.ts'
import { floorTo } from '../analytics/buckets.ts'
import type { Core } from '../core.ts'
import { readCalls } from './read-calls.ts'

/** At most one notice a minute for each Source: a dying server takes many Calls with it. */
export function announceUnknown(core: Core, ids: readonly number[]): void {
  if (ids.length === 0) return
  for (const [sourceId, calls] of Map.groupBy(readCalls(core, ids), (call) => call.source_id)) {
    const [call] = calls.slice(-1)
    if (!call || sourceId === null) continue
    const tool = call.model_tool_name ?? 'a Tool'
    core.notices.raise({
      key: `unknown ${sourceId} ${floorTo(core.clock.now(), MINUTE)}`,
      title: `${counted(calls.length, 'Call')} to ${call.source_name} ended unknown`,
      body: `${call.agent_name} called ${tool} and got no usable answer. It may have run: check before retrying.`,
      route: `/tasks?view=unknown&call=${call.id}`,
      source: core.sources.get(sourceId),
    })
  }
}
