import type { Clock } from '../../../base/clock.ts'
import type { Events } from '../../../base/events.ts'
import type { Keychain } from '../../../base/secrets/keychain.ts'
import type { SettingsStore } from '../../../base/settings.ts'
import type { Agents } from '../../../tenant/agents/agents.ts'
import type { PairingDeps } from '../pairing/pairing.ts'

export interface ConnectDeps extends PairingDeps {
  clock: Clock
  events: Events
  settings: SettingsStore
  keychain: Keychain
  agents: Agents
}
