import type { SettingsStore } from '../../../base/settings.ts'
import type { Agents } from '../../../tenant/agents/agents.ts'
import type { Approvals } from '../../../tenant/catalog/approvals.ts'
import type { Rules } from '../../../tenant/rules/rules.ts'
import type { Sources } from '../../../tenant/sources/sources.ts'
import type { PairingDeps } from '../pairing/pairing.ts'
import type { VariablesDeps } from '../pairing/unset-variables.ts'

/** What importing needs of the engine. */
export interface ImportDeps extends PairingDeps, VariablesDeps {
  settings: SettingsStore
  sources: Sources
  approvals: Approvals
  agents: Agents
  rules: Rules
}
