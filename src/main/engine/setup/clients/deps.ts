import type { Database } from 'better-sqlite3'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Clock } from '../../base/clock.ts'
import type { Events } from '../../base/events.ts'
import type { Keychain } from '../../base/secrets/keychain.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { Environment } from '../../upstream/types.ts'

/** What importing from clients and connecting them need of the engine. */
export interface ClientsDeps {
  home: string
  db: Database
  clock: Clock
  events: Events
  settings: SettingsStore
  env: Environment
  shellEnv: () => Promise<Environment>
  keychain: Keychain
  secrets: Secrets
  sources: Sources
  approvals: Approvals
  agents: Agents
  invoke: Invoke
}
