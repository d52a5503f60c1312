import { TOPICS } from '../../shared/contract/events.ts'
import type { Handlers, Invoke, OperationAnswer, Subscribe } from '../../shared/contract/index.ts'
import { errorBody, ToolwatchError } from '../../shared/errors.ts'
import { systemClock } from './base/clock.ts'
import { Events } from './base/events.ts'
import { maskedLog, SILENT_LOG } from './base/log.ts'
import { Notices } from './base/notices.ts'
import { osKeychain } from './base/secrets/keychain.ts'
import { Masker } from './base/secrets/masker.ts'
import { closeAndErase, eraseRemoved } from './base/store/erase.ts'
import { explainStoreError } from './base/store/errors.ts'
import { lockFolder } from './base/store/lock.ts'
import { openStore, storeFile } from './base/store/open.ts'
import { TeamPort } from './base/team-port.ts'
import { dispatch } from './dispatch.ts'
import { backupOperations } from './setup/backup/operations.ts'
import { loginShellOf } from './upstream/login-shell.ts'
import {
  createServices,
  operationsOf,
  type EngineServices,
  startServices,
  type Surroundings,
} from './wiring.ts'

export type EngineOptions = Pick<Surroundings, 'home' | 'scheduled'> &
  Partial<
    Pick<
      Surroundings,
      'firstChecksInMs' | 'clock' | 'random' | 'keychain' | 'env' | 'shellEnv' | 'log'
    >
  >

export interface Engine {
  /** A restore replaces the services, so ask at each use. */
  services: () => EngineServices
  invoke: Invoke
  /** `invoke` for input from outside the process. It never rejects. */
  dispatch: (name: string, input: unknown, abandoned?: AbortSignal) => Promise<OperationAnswer>
  subscribe: Subscribe
  /** Adds or replaces operations that only the engine's host can carry out. */
  extend(handlers: Partial<Handlers>): void
  listensAt(url: string): void
  /** The machine woke from sleep. */
  wake(): void
  /** Takes no more Calls, and waits for the running ones. */
  drain(): Promise<void>
  /** Running Calls end as interrupted. */
  close(): Promise<void>
}

/** The services on one opening of the store. */
interface Opening {
  services: EngineServices
  handlers: Partial<Handlers>
  /** Undefined once they have stopped. */
  stop: (() => Promise<void>) | undefined
}

export function createEngine(options: EngineOptions): Engine {
  const { home, env = process.env } = options
  const masker = new Masker()
  const log = options.log ? maskedLog(options.log, (json) => masker.maskJson(json)) : SILENT_LOG
  const events = new Events(log)

  let extensions: Partial<Handlers> = {}
  let address: string | undefined
  /** Pending while the store is being replaced or closed. */
  let turning: Promise<unknown> = Promise.resolve()

  async function run(name: string, input: unknown, abandoned?: AbortSignal): Promise<unknown> {
    await turning
    if (!current.stop) throw new ToolwatchError('unavailable', 'Toolwatch has stopped.')
    return dispatch(current.services, current.handlers, name, input, abandoned)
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
    // The dispatcher finds an operation by a name that it learns only at run time.
    invoke: run as Invoke,
    address: () => address,
    teamPort: new TeamPort(),
  }

  function open(): Opening {
    const db = openStore(storeFile(home))
    try {
      const services = createServices(surroundings, db)
      // After that, since making the services moves format 1's secrets out of the database.
      eraseRemoved(db)
      const backups = backupOperations({ ...services, reopen })
      const handlers = { ...operationsOf(services), ...backups, ...extensions }
      return { services, handlers, stop: startServices(services) }
    } catch (error) {
      db.close()
      throw explainStoreError(error, db.name)
    }
  }

  function stopThen(next: () => Promise<void> | void): Promise<void> {
    const done = turning.then(async () => {
      if (!current.stop) return
      await current.stop()
      current.stop = undefined
      await next()
    })
    turning = done.catch(() => {})
    return done
  }

  function reopen(whileClosed: () => void): Promise<void> {
    return stopThen(() => {
      current.services.db.close()
      try {
        whileClosed()
      } finally {
        current = open()
        for (const topic of TOPICS) events.changed(topic)
      }
    })
  }

  const unlock = lockFolder(home)
  let current: Opening
  try {
    current = open()
  } catch (error) {
    unlock()
    throw error
  }

  return {
    services: () => current.services,
    invoke: surroundings.invoke,
    dispatch: (name, input, abandoned) =>
      run(name, input, abandoned).then(
        (result) => ({ result }),
        (error: unknown) => ({ error: errorBody(error) }),
      ),
    subscribe: events.subscribe,
    extend(more) {
      extensions = { ...extensions, ...more }
      Object.assign(current.handlers, more)
    },
    listensAt: (url) => void (address = url),
    wake: () => current.services.heartbeat.wake(),
    drain: () => current.services.calls.drain(),
    close: () => stopThen(() => closeAndErase(current.services.db)).finally(unlock),
  }
}
