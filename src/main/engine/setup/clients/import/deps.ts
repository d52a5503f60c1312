import type { SettingsStore } from '../../../base/settings.ts'
import type { Approvals } from '../../../tenant/catalog/approvals.ts'
import type { Sources } from '../../../tenant/sources/sources.ts'
import type { PairingDeps } from '../pairing/pairing.ts'
import type { VariablesDeps } from '../pairing/unset-variables.ts'

/** What importing needs of the engine. */
export interface ImportDeps extends PairingDeps, VariablesDeps {
  settings: SettingsStore
  sources: Sources
  approvals: Approvals
}
