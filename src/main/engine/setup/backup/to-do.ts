import type { Restored } from '../../../../shared/contract/backup.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import { NO_TOKEN } from './make-safe.ts'

export interface ToDoDeps {
  settings: SettingsStore
  targets: TargetSecrets
  sources: Sources
  agents: Agents
}

/** What the latest restore did. It is kept until the user dismisses it. */
interface RestoreRecord extends Pick<Restored, 'file' | 'replaced' | 'port'> {
  /** The ids of the Connections that it disabled. */
  disabled: string[]
}

const KEY = 'restored'

export function keepRestoreRecord(settings: SettingsStore, record: RestoreRecord | null): void {
  settings.write(KEY, record)
}

/** A secret that a locked keychain hides is not missing. */
async function missingSecrets({
  sources,
  targets,
}: ToDoDeps): Promise<Restored['missing_secrets']> {
  const all = await Promise.all(
    sources.live().map(async ({ id, name, target }) => {
      const missing = (await targets.states(id, target)).filter(({ state }) => state === 'missing')
      return { id, name, secrets: missing.map(({ place }) => place) }
    }),
  )
  return all.filter(({ secrets }) => secrets.length > 0)
}

/** The latest restore, with what is still left to do after it. */
export async function latestRestore(deps: ToDoDeps): Promise<Restored | null> {
  const { agents, settings, sources } = deps
  const record = settings.read(KEY) as RestoreRecord | null | undefined
  if (!record) return null
  const holders = [
    ...agents.all().map((agent) => ({ ...agent, kind: 'agent' as const })),
    ...sources.live().map((source) => ({ ...source, kind: 'host' as const })),
  ]
  return {
    ...record,
    port: record.port?.kept === settings.get().port ? record.port : null,
    disabled: sources
      .live()
      .filter(({ id, options }) => !options.enabled && record.disabled.includes(id))
      .map(({ id, name }) => ({ id, name })),
    need_tokens: holders
      .filter(({ tokenHash }) => tokenHash?.startsWith(NO_TOKEN))
      .map(({ kind, id, name }) => ({ kind, id, name })),
    missing_secrets: await missingSecrets(deps),
  }
}
