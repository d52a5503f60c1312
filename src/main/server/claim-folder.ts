import { setTimeout } from 'node:timers/promises'
import { ToolwatchError } from '../../shared/errors.ts'
import { SECOND } from '../../shared/time.ts'
import type { Engine } from '../engine/index.ts'
import type { RunningEngine } from './admin-client.ts'
import { findEngine } from './discovery.ts'

const WAIT_MS = 15 * SECOND
const RETRY_MS = 20

type Claim = { running: RunningEngine } | { opened: Engine }

/**
 * Finds the folder's running engine, or else opens the folder. A holder that does not listen is
 * a one-off command, or an engine that is starting or stopping, so it is waited for.
 */
export async function claimFolder(
  home: string,
  open: () => Promise<Engine> | Engine,
): Promise<Claim> {
  const deadline = performance.now() + WAIT_MS
  for (;;) {
    const running = await findEngine(home)
    if (running) return { running }
    try {
      return { opened: await open() }
    } catch (error) {
      if (!(error instanceof ToolwatchError) || error.code !== 'engine_running') throw error
    }
    if (performance.now() > deadline) {
      throw new ToolwatchError(
        'engine_running',
        `Another Toolwatch process holds the data folder ${home} and does not answer; it may be a command that is still running. Wait for it, or run \`toolwatch serve\` first so that commands share one engine.`,
      )
    }
    await setTimeout(RETRY_MS)
  }
}
