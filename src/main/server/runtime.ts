import { setImmediate } from 'node:timers/promises'
import { ToolwatchError } from '../../shared/errors.ts'
import { SECOND } from '../../shared/time.ts'
import { createEngine, type Engine, type EngineOptions } from '../engine/index.ts'
import { AdminAccess } from './admin-access.ts'
import type { RunningEngine } from './admin-client.ts'
import { claimFolder } from './claim-folder.ts'
import { removeRecord, writeRecord, type StartedBy } from './engine-record.ts'
import { createGateway } from './gateway/index.ts'
import { createLog } from './log.ts'
import { openPort } from './port.ts'
import { createRoutes } from './routes.ts'

/**
 * After a hand-over, open connections still get 503 for this long: a Call that met a closing socket
 * could not be sent again. It outlasts the time for which the bridge keeps an idle one.
 */
const LINGER_MS = 3 * SECOND

interface RuntimeOptions extends Omit<EngineOptions, 'scheduled' | 'log'> {
  port?: number
  startedBy: StartedBy
  /** The built window. Without it there is no browser dashboard. */
  dashboardDir?: string
}

export interface Runtime {
  engine: Engine
  /** It changes with the port setting. */
  readonly url: string
  dashboardLink(): string
  /** Ends running Calls as interrupted, and frees the port and the folder. */
  stop(): Promise<void>
  /** Resolves after `stop`, or after handing over to the app. */
  stopped: Promise<void>
}

function alreadyRunning(home: string, { url, pid, startedBy }: RunningEngine): never {
  const who = startedBy === 'app' ? 'The Toolwatch app' : 'Another Toolwatch engine'
  throw new ToolwatchError(
    'engine_running',
    `${who} is already running on the data folder ${home}, at ${url} (process ${pid}). Use that one, stop it, or set TOOLWATCH_HOME to another folder.`,
  )
}

async function serve(
  engine: Engine,
  { home, port: flag, startedBy, dashboardDir }: RuntimeOptions,
): Promise<Runtime> {
  const { clock, log, masker } = engine.services()
  const access = new AdminAccess({ clock, masker })
  const gateway = createGateway(engine.services)
  const stopRequest = Promise.withResolvers<void>()
  let url = ''
  let handingOver = false

  function dashboardLink(): string {
    if (dashboardDir) return access.dashboardLink(url)
    throw new ToolwatchError(
      'unavailable',
      'The Toolwatch app is running: use its window. The browser dashboard comes with `toolwatch serve`.',
    )
  }

  function handOver(): void {
    if (startedBy === 'app')
      throw new ToolwatchError('engine_running', 'The app does not hand over.')
    log.info({}, 'Handing over once running Calls have finished')
    handingOver = true
    void engine.drain().then(stopRequest.resolve)
  }

  const port = await openPort(engine, {
    flag,
    handle: createRoutes({
      engine,
      access,
      dashboardDir,
      dashboardLink,
      handOver,
      gateway,
    }),
    onListening(address) {
      writeRecord(home, {
        url: address,
        token: access.ownerToken,
        pid: process.pid,
        started_by: startedBy,
      })
      url = address
      engine.listensAt(url)
      log.info({ url, startedBy }, 'Listening')
    },
  })

  const stopped = stopRequest.promise.then(async () => {
    port.stopAccepting()
    try {
      await engine.close()
      // Lets the answers of the Calls that this interrupted reach their sockets.
      await setImmediate()
      await gateway.close()
    } finally {
      if (handingOver) setTimeout(() => port.dropConnections(), LINGER_MS).unref()
      else port.dropConnections()
      removeRecord(home, access.ownerToken)
      log.info({}, 'Stopped')
    }
  })

  return {
    engine,
    get url() {
      return url
    },
    dashboardLink,
    stopped,
    stop() {
      stopRequest.resolve()
      return stopped
    },
  }
}

/** Starts the engine and its port, for the app and for `toolwatch serve` alike. */
export async function startRuntime(options: RuntimeOptions): Promise<Runtime> {
  const { home } = options
  const claim = await claimFolder(home, () =>
    createEngine({ ...options, scheduled: true, log: createLog(home) }),
  )
  if ('running' in claim) alreadyRunning(home, claim.running)
  try {
    return await serve(claim.opened, options)
  } catch (error) {
    await claim.opened.close()
    throw error
  }
}
