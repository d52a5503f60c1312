import type { SettingsStore } from '../../../base/settings.ts'
import type { Approvals } from '../../../tenant/catalog/approvals.ts'
import type { Sources } from '../../../tenant/sources/sources.ts'
import type { Environment } from '../../../upstream/types.ts'
import type { PairingDeps } from '../pairing/pairing.ts'

/** What importing needs of the engine. */
export interface ImportDeps extends PairingDeps {
  settings: SettingsStore
  env: Environment
  shellEnv: () => Promise<Environment>
  sources: Sources
  approvals: Approvals
}
