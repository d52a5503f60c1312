import type { Database } from 'better-sqlite3'
import type { Invoke } from '../../shared/contract/index.ts'
import type { Agents } from './agents/agents.ts'
import type { Offers } from './agents/offers.ts'
import type { Calls } from './calls/calls.ts'
import type { Pauses } from './calls/pauses.ts'
import type { Approvals } from './catalog/approvals.ts'
import type { Catalog } from './catalog/catalog.ts'
import type { Checks } from './checks/checks.ts'
import type { Clock } from './clock.ts'
import type { Events } from './events.ts'
import type { Heartbeat } from './heartbeat.ts'
import type { Notices } from './notices.ts'
import type { OAuth } from './oauth/index.ts'
import type { ToolSearch } from './search/index.ts'
import type { Keychain } from './secrets/keychain.ts'
import type { Masker } from './secrets/masker.ts'
import type { Secrets } from './secrets/secrets.ts'
import type { SettingsStore } from './settings.ts'
import type { Sources } from './sources/sources.ts'
import type { Upstreams } from './sources/upstreams.ts'
import type { CommitQueue } from './store/commit-queue.ts'
import type { Environment } from './upstream/types.ts'

export type Log = Record<'info' | 'warn' | 'error', (details: object, message: string) => void>

/** What stays the same for the engine's whole life. */
export interface Surroundings {
  home: string
  /** False when a command opened the folder itself: nothing runs unless it is asked for. */
  scheduled: boolean
  /** How long the first Checks wait. A Call or a list that needs one starts it at once. */
  firstChecksInMs: number
  clock: Clock
  random: () => number
  keychain: Keychain
  env: Environment
  shellEnv: () => Promise<Environment>
  log: Log
  events: Events
  notices: Notices
  masker: Masker
  invoke: Invoke
  /** Closes the store and every service, runs `whileClosed`, and opens them again. */
  reopen: (whileClosed: () => void | Promise<void>) => Promise<void>
  /** The port's URL, once something listens. */
  address: string | undefined
}

/** The engine's parts. `reopen` replaces all of these, so hold on to the Core, not to a part. */
export interface Core extends Surroundings {
  db: Database
  commits: CommitQueue
  settings: SettingsStore
  tenantId: string
  secrets: Secrets
  sources: Sources
  upstreams: Upstreams
  oauth: OAuth
  catalog: Catalog
  approvals: Approvals
  search: ToolSearch
  checks: Checks
  heartbeat: Heartbeat
  agents: Agents
  offers: Offers
  pauses: Pauses
  calls: Calls
}
