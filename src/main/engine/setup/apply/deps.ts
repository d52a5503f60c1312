import type { Database } from 'better-sqlite3'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Rules } from '../../tenant/rules/rules.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import type { VariablesDeps } from '../clients/pairing/unset-variables.ts'

/** What applying an export needs of the engine. */
export interface ApplyDeps extends VariablesDeps {
  home: string
  db: Database
  invoke: Invoke
  settings: SettingsStore
  secrets: Secrets
  targets: TargetSecrets
  sources: Sources
  approvals: Approvals
  agents: Agents
  rules: Rules
}
