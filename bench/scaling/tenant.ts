import { createEngine } from '../../src/main/engine/index.ts'
import { runSteps } from '../../src/main/engine/insight/retention/batches.ts'
import { indexCalls } from '../../src/main/engine/insight/word-search/indexing.ts'
import { copyOfData, type DataSize, firstChecksDone } from '../support/data.ts'
import { type RunningToolwatch, startToolwatch } from '../support/toolwatch.ts'

/** A running engine on demo data, with an Agent that holds every Source. */
export interface Tenant extends RunningToolwatch {
  /** 1 at the usual size, and 10 at ten times that. */
  scale: number
  agent: { id: string; token: string }
  sourceCount: number
  toolCount: number
}

/** An engine indexes Calls for searching as they come. The demo's came all at once, and none is. */
async function indexedCopy(stack: AsyncDisposableStack, size: DataSize): Promise<string> {
  const home = copyOfData(stack, size)
  const engine = createEngine({ home, scheduled: false })
  await runSteps(engine.services(), indexCalls(engine.services().db))
  await engine.close()
  return home
}

export async function startTenant(stack: AsyncDisposableStack, size: DataSize): Promise<Tenant> {
  const home = await indexedCopy(stack, size)
  const startedAt = Date.now()
  const engine = await startToolwatch(stack, home)
  await firstChecksDone(engine.invoke, startedAt)
  const { sources } = await engine.invoke('sources.list', {})
  const live = sources.filter(({ deleted }) => !deleted).map(({ source_id }) => source_id)
  return {
    ...engine,
    scale: size === 'usual' ? 1 : 10,
    agent: await engine.invoke('agents.add', { name: 'Everything', sources: live }),
    sourceCount: sources.length,
    toolCount: sources.reduce((sum, source) => sum + source.retained_tool_count, 0),
  }
}
