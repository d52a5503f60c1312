import type { RunningEngine } from '../main/server/admin-client.ts'
import { ToolwatchError } from '../shared/errors.ts'

export type EngineAccess = Pick<RunningEngine, 'invoke' | 'watch'>

/** Runs `work` against the running engine. */
export async function withEngine<Result>(
  work: (engine: EngineAccess) => Promise<Result>,
): Promise<Result> {
  const { dataFolder } = await import('../main/server/data-folder.ts')
  const { findEngine } = await import('../main/server/discovery.ts')
  const running = await findEngine(dataFolder(process.env))
  if (!running) throw new ToolwatchError('unavailable', 'No engine is running.')
  return work(running)
}
