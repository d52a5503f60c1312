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

export async function startTenant(stack: AsyncDisposableStack, size: DataSize): Promise<Tenant> {
  const startedAt = Date.now()
  const engine = await startToolwatch(stack, copyOfData(stack, size))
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
