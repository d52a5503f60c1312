import { once } from 'node:events'
import { createServer } from 'node:net'
import { type BrowserWindow, shell } from 'electron'
import { errorBody } from '../../shared/errors.ts'
import { findEngine, handOver } from '../server/discovery.ts'
import { type Runtime, startRuntime } from '../server/runtime.ts'
import { ask, choose, choosePath } from './dialogs.ts'

/** Below the range that systems hand out by themselves, so that it stays free. */
const SPARE_PORTS = Array.from({ length: 20 }, (_, index) => 7338 + index)

/** Starting servers takes a core from the window, which is what the user is waiting for. */
const WINDOW_FIRST_MS = 1000

async function freePort(): Promise<number | undefined> {
  for (const port of SPARE_PORTS) {
    const server = createServer().listen(port, '127.0.0.1')
    const free = await once(server, 'listening').then(
      () => true,
      () => false,
    )
    await once(server.close(), 'close')
    if (free) return port
  }
  return undefined
}

/** Resolves with false when the user would rather leave the other engine running. */
async function takeOver(home: string, window: BrowserWindow): Promise<boolean> {
  const other = await findEngine(home)
  if (!other || other.startedBy === 'app') return true
  const agreed =
    other.startedBy === 'bridge' ||
    (await ask(window, {
      type: 'question',
      message: 'Toolwatch is already running without a window',
      detail: `“toolwatch serve” (process ${other.pid}) is using this data folder, at ${other.url}. The app can take over once its running Calls have finished.`,
      buttons: ['Take over', 'Quit'],
    }))
  if (agreed) await handOver(home, other)
  return agreed
}

/** For a database that cannot be opened. Resolves with whether a backup has replaced it. */
async function offerRestore(home: string, window: BrowserWindow, detail: string): Promise<boolean> {
  const [restore, show] = ['Restore a backup…', 'Show the data folder']
  const chosen = await choose(window, {
    type: 'error',
    message: 'Toolwatch cannot open its data',
    detail,
    buttons: [restore, show, 'Quit'],
  })
  if (chosen === show) await shell.openPath(home)
  if (chosen !== restore) return false
  const file = await choosePath(window, { kind: 'file', title: 'Restore a backup' })
  if (file === null) return offerRestore(home, window, detail)
  const { restoreUnusable } = await import('../engine/rescue.ts')
  return restoreUnusable(home, file).then(
    () => true,
    (error: unknown) => offerRestore(home, window, errorBody(error).message),
  )
}

/** Starts the engine, asking about whatever is in the way. Undefined when the user gives up. */
export async function startEngine(
  home: string,
  window: BrowserWindow,
  port?: number,
): Promise<Runtime | undefined> {
  try {
    if (!(await takeOver(home, window))) return undefined
    const runtime = await startRuntime({
      home,
      port,
      startedBy: 'app',
      firstChecksInMs: WINDOW_FIRST_MS,
    })
    if (port) await runtime.engine.invoke('settings.update', { port })
    return runtime
  } catch (error) {
    const { code, message } = errorBody(error)
    const spare = code === 'port_taken' ? await freePort() : undefined
    if (spare) {
      const move = await ask(window, {
        type: 'warning',
        message: 'The gateway’s port is not free',
        detail: `${message}\n\nToolwatch can use port ${spare} from now on. Clients that connect by URL will need the new address.`,
        buttons: [`Use port ${spare}`, 'Quit'],
      })
      return move ? startEngine(home, window, spare) : undefined
    }
    const again =
      code === 'store_unusable'
        ? await offerRestore(home, window, message)
        : await ask(window, {
            type: 'error',
            message: 'Toolwatch could not start',
            detail: message,
            buttons: ['Try again', 'Quit'],
          })
    return again ? startEngine(home, window, port) : undefined
  }
}
