import type { Database } from 'better-sqlite3'
import type { ExportedSettings } from '../../../../shared/contract/backup.ts'
import type { Invoke } from '../../../../shared/contract/index.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { rewriteFields } from '../../../../shared/targets/fields.ts'
import {
  isWindowVariable,
  PLACEHOLDER,
  referencesIn,
} from '../../../../shared/targets/placeholders.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Catalog } from '../../tenant/catalog/catalog.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import { secretPlaces } from '../../upstream/targets/secret-places.ts'
import { standsForMissing, variableForSecret } from '../clients/read/server.ts'

export interface ExportDeps {
  db: Database
  settings: SettingsStore
  sources: Sources
  targets: TargetSecrets
  approvals: Approvals
  catalog: Catalog
  invoke: Invoke
}

type Connection = ExportedSettings['connections'][number]

function withoutSecrets(
  targets: TargetSecrets,
  source: Source,
  stored: Target,
): Pick<Connection, 'target' | 'inputs'> {
  const places = secretPlaces(stored)
  const unanswered = referencesIn(stored)
    .map(([, variable = '']) => ({ variable, label: variable }))
    .filter(({ variable }) => standsForMissing(variable))
    .filter(({ variable }) => !source.follow_client || !isWindowVariable(variable))
  const inputs: Connection['inputs'] = [...unanswered]
  const target = rewriteFields(stored, (text) =>
    text.replaceAll(PLACEHOLDER, (_, name: string) => {
      const variable = variableForSecret(source.source_id, name)
      const label = `${places.get(name)} of ${source.source_name}`
      const doubtful = targets.isDoubtful(source.source_id, stored, name)
      inputs.push({ variable, label, ...(doubtful && { doubtful }) })
      return `\${env:${variable}}`
    }),
  )
  return { target, inputs }
}

function exported(
  { approvals, catalog, sources, targets }: ExportDeps,
  source: Source,
  target: Target,
): Connection {
  const record = sources.find(source.source_id)
  const approved = approvals.approvedHashes(record)
  const { contract, enabled, calls_allowed, timeout_seconds } = source
  const { review_changes, keep_payloads, muted, share, follow_client } = source
  return {
    name: source.source_name,
    ...withoutSecrets(targets, source, target),
    awaiting_review: catalog
      .all([record])
      .filter((tool) => approvals.isAwaiting(tool))
      .map((tool) => tool.nativeName),
    approved: approved?.tools,
    approved_items: approved?.items,
    contract,
    enabled,
    calls_allowed,
    timeout_seconds,
    revision: source.revision ?? undefined,
    review_changes,
    keep_payloads,
    muted,
    share,
    follow_client,
  }
}

/** Connections, Agents and settings, with no secret and no token. */
export async function exportSettings(deps: ExportDeps): Promise<ExportedSettings> {
  const { sources } = await deps.invoke('sources.list', {})
  const { agents } = await deps.invoke('agents.list', {})
  const names = new Map(
    sources.filter((it) => it.target).map((it) => [it.source_id, it.source_name]),
  )
  const toolsOff = deps.db
    .prepare<[string, string], string>(
      `SELECT native_name FROM switched_off
       WHERE agent_id = ? AND source_id = ? AND until IS NULL ORDER BY 1`,
    )
    .pluck()
  return {
    toolwatch_export: 1,
    settings: deps.settings.get(),
    connections: sources.flatMap((it) => (it.target ? [exported(deps, it, it.target)] : [])),
    agents: agents.map(({ id, name, client, search_mode, source_ids }) => ({
      name,
      client,
      search_mode,
      sources: [...names]
        .filter(([source]) => source_ids.includes(source))
        .map(([source, sourceName]) => ({ name: sourceName, tools_off: toolsOff.all(id, source) })),
    })),
  }
}
