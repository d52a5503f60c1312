import type { RunningEngine } from '../main/server/admin-client.ts'
import { findEngine, handOver } from '../main/server/discovery.ts'
import { readRecord } from '../main/server/engine-record.ts'
import { ToolwatchError } from '../shared/errors.ts'
import { isOlder } from './bridge/dial.ts'
import { OLDER_ENGINE } from './bridge/failures.ts'
import { note } from './output.ts'

/**
 * An engine outlives an upgrade, and would take a command's input in its old meaning. Ends one that
 * a bridge started, after its running Calls, and refuses any other. Resolves with whether it has gone.
 */
export async function retireIfOlder(home: string, engine: RunningEngine): Promise<boolean> {
  const record = readRecord(home)
  // Somebody else has retired it meanwhile.
  if (record?.pid !== engine.pid) return true
  if (!isOlder(record)) return false
  if (engine.startedBy !== 'bridge') throw new ToolwatchError('unavailable', OLDER_ENGINE)
  note('Stopping an older version’s engine, once its running Calls have finished.')
  await handOver(home, engine)
  return true
}

/** The running engine, if there is one that this version can use. */
export async function findCurrentEngine(home: string): Promise<RunningEngine | undefined> {
  const engine = await findEngine(home)
  return engine && (await retireIfOlder(home, engine)) ? findCurrentEngine(home) : engine
}
