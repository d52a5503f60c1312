import type { Restored } from '../../../../shared/contract/backup.ts'
import type { Secrets } from '../../base/secrets/secrets.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import { NO_TOKEN } from './make-safe.ts'

export interface ToDoDeps {
  settings: SettingsStore
  secrets: Secrets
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

async function missingSecrets({
  secrets,
  sources,
}: ToDoDeps): Promise<Restored['missing_secrets']> {
  const missing: Restored['missing_secrets'] = []
  for (const { id, name, target } of sources.live()) {
    const places: string[] = []
    for (const [secret, place] of secretPlaces(target)) {
      const value = await secrets.get(id, secret).catch(() => undefined)
      if (value === undefined) places.push(place)
    }
    if (places.length > 0) missing.push({ id, name, secrets: places })
  }
  return missing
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
