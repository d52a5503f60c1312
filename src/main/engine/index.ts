import type { Handlers, Invoke, Reply, Subscribe } from '../../shared/contract/index.ts'
import { errorBody, ToolwatchError } from '../../shared/errors.ts'
import { systemClock } from './clock.ts'
import type { Core, Log, Surroundings } from './core.ts'
import { dispatch } from './dispatch.ts'
import { Events } from './events.ts'
import { Notices } from './notices.ts'
import { engineHandlers } from './operations.ts'
import { osKeychain } from './secrets/keychain.ts'
import { maskedLog } from './secrets/masked-log.ts'
import { Masker } from './secrets/masker.ts'
import { startServices } from './services.ts'
import { lockFolder } from './store/lock.ts'
import { loginShellOf } from './upstream/login-shell.ts'

export type EngineOptions = Pick<Surroundings, 'home' | 'scheduled'> &
  Partial<
    Pick<
      Surroundings,
      'firstChecksInMs' | 'clock' | 'random' | 'keychain' | 'env' | 'shellEnv' | 'log'
    >
  >

export interface Engine {
  core: Core
  invoke: Invoke
  /** `invoke` for input from outside the process. It never rejects. */
  dispatch: (name: string, input: unknown) => Promise<Reply>
  subscribe: Subscribe
  /** Adds or replaces operations that only the engine's host can carry out. */
  extend(handlers: Partial<Handlers>): void
  /** The machine woke from sleep. */
  wake(): void
  /** Takes no more Calls, and waits for the running ones. */
  drain(): Promise<void>
  /** Running Calls end as interrupted. */
  close(): Promise<void>
}

const SILENT: Log = { info() {}, warn() {}, error() {} }

export function createEngine(options: EngineOptions): Engine {
  const { home, env = process.env } = options
  const masker = new Masker()
  const log = options.log ? maskedLog(options.log, masker) : SILENT
  const events = new Events(log)

  let extensions: Partial<Handlers> = {}
  let handlers: Partial<Handlers> = {}
  let stop: (() => Promise<void>) | undefined
  /** Pending while the store is being replaced or closed. */
  let turning: Promise<unknown> = Promise.resolve()

  const invoke = (async (name: string, input: unknown) => {
    await turning
    if (!stop) throw new ToolwatchError('unavailable', 'Toolwatch has stopped.')
    return dispatch(core, handlers, name, input)
  }) as Invoke

  function start(): void {
    stop = startServices(core)
    handlers = { ...engineHandlers(core), ...extensions }
  }

  function stopThen(next: () => void | Promise<void>): Promise<void> {
    const done = turning.then(async () => {
      if (!stop) return
      await stop()
      stop = undefined
      await next()
    })
    turning = done.catch(() => {})
    return done
  }

  async function reopen(whileClosed: () => void | Promise<void>): Promise<void> {
    await core.calls.drain()
    await stopThen(async () => {
      try {
        await whileClosed()
      } finally {
        start()
        for (const topic of ['sources', 'catalog', 'agents', 'calls', 'settings'] as const)
          events.changed(topic)
      }
    })
  }

  const surroundings: Surroundings = {
    home,
    scheduled: options.scheduled,
    firstChecksInMs: options.firstChecksInMs ?? 0,
    clock: options.clock ?? systemClock,
    random: options.random ?? Math.random,
    keychain: options.keychain ?? osKeychain(),
    env,
    shellEnv: options.shellEnv ?? loginShellOf(env),
    log,
    events,
    notices: new Notices(events),
    masker,
    invoke,
    reopen,
    address: undefined,
  }
  const core = surroundings as Core

  const unlock = lockFolder(home)
  try {
    start()
  } catch (error) {
    unlock()
    throw error
  }

  return {
    core,
    invoke,
    dispatch: (name, input) =>
      (invoke as (name: string, input: unknown) => Promise<unknown>)(name, input).then(
        (result) => ({ result }),
        (error: unknown) => ({ error: errorBody(error) }),
      ),
    subscribe: events.subscribe,
    extend(more) {
      extensions = { ...extensions, ...more }
      handlers = { ...handlers, ...more }
    },
    wake: () => core.heartbeat.wake(),
    drain: () => core.calls.drain(),
    close: () => stopThen(() => {}).finally(unlock),
  }
}
