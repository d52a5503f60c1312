import {
  EXPORT_FORMAT,
  type ExportedAgent,
  type ExportedConnection,
  type ExportedRule,
  type ExportedSettings,
} from '../../../../shared/contract/backup.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import { ruleKey } from '../../../../shared/rules.ts'
import { isWindowVariable, referencesIn } from '../../../../shared/targets/placeholders.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import type { Approvals } from '../../tenant/catalog/approvals.ts'
import type { Rules } from '../../tenant/rules/rules.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import type { TargetSecrets } from '../../tenant/sources/target-secrets.ts'
import type { Environment } from '../../upstream/types.ts'
import { sortedSet, UserHome } from '../clients/exported/home.ts'
import { withInputs } from '../clients/exported/inputs.ts'
import { machineOf } from '../clients/known/machine.ts'
import { standsForMissing } from '../clients/read/server.ts'

export interface ExportDeps {
  env: Environment
  settings: SettingsStore
  sources: Sources
  targets: TargetSecrets
  approvals: Approvals
  agents: Agents
  rules: Rules
}

type Connection = SourceRecord & { target: Target }

/** With no client to give it, what a window would fill in has to be asked for. */
function windowInputs({ target, options }: Connection): ExportedConnection['inputs'] {
  if (options.follow_client) return []
  return sortedSet(referencesIn(target).map(([, variable = '']) => variable))
    .filter((variable) => standsForMissing(variable) && isWindowVariable(variable))
    .map((variable) => ({ variable, label: variable }))
}

function exportedConnection(
  { approvals, targets }: ExportDeps,
  source: Connection,
  home: UserHome,
): ExportedConnection {
  const { id, name, options, target: stored } = source
  const { target, inputs } = withInputs(
    name,
    home.settled(stored, options.follow_client),
    (secret) => targets.isDoubtful(id, stored, secret),
  )
  const approved = approvals.approvedHashes(source)
  return {
    name,
    // Sorted again, since the home folder decides where a path comes.
    target: home.settled(home.portable(target), true),
    inputs: [...inputs, ...windowInputs(source)],
    approved: approved && sortedSet(approved.tools),
    approved_items: approved?.items && sortedSet(approved.items),
    contract: options.contract,
    enabled: options.enabled,
    calls_allowed: options.calls_allowed,
    timeout_seconds: options.timeout_seconds,
    revision: options.revision ?? undefined,
    review_changes: options.review_changes,
    keep_payloads: options.keep_payloads,
    muted: options.muted,
    share: options.share,
    follow_client: options.follow_client,
  }
}

function exportedAgent(agent: AgentRecord, connections: Connection[]): ExportedAgent {
  return {
    name: agent.name,
    client: agent.client,
    search_mode: agent.searchMode,
    sources: connections
      .filter(({ id }) => agent.sourceIds.has(id))
      .map(({ id, name }) => ({ name, tools_off: sortedSet(agent.switchedOff.get(id) ?? []) })),
  }
}

/** A rule for a Tool Host or a deleted Source stays behind with its Source. */
function exportedRules(
  { rules }: ExportDeps,
  connections: Connection[],
  home: UserHome,
): ExportedRule[] {
  const ids = new Set(connections.map(({ id }) => id))
  const keyed = rules
    .all()
    .filter(({ source_id: id }) => id === null || ids.has(id))
    .map((record) => {
      const rule = home.portable(rules.view(record))
      const {
        action,
        agent_name: agent,
        source_name: source,
        tool,
        effects,
        repeat,
        per_minute,
      } = rule
      const conditions = sortedSet(
        rule.arguments.map(({ pointer, glob }) => JSON.stringify({ pointer, glob })),
      )
      const parts = conditions.map((json) => JSON.parse(json) as ExportedRule['arguments'][number])
      const key = ruleKey({ ...rule, agent_id: agent, source_id: source })
      return [
        key,
        { action, agent, source, tool, effects, arguments: parts, repeat, per_minute },
      ] as const
    })
  const byKey = new Map(keyed)
  return sortedSet(byKey.keys()).flatMap((key) => byKey.get(key) ?? [])
}

/**
 * Connections, Agents, rules and settings. It holds no secret, no token, no id and no path under the
 * home folder, and all is in a fixed order: two folders with the same settings give the same text.
 */
export function exportSettings(deps: ExportDeps): ExportedSettings {
  const home = new UserHome(machineOf(deps.env).home)
  const connections = deps.sources.live().filter((it): it is Connection => it.target !== null)
  return {
    toolwatch_export: EXPORT_FORMAT,
    settings: deps.settings.get(),
    connections: connections.map((it) => exportedConnection(deps, it, home)),
    agents: deps.agents.all().map((it) => exportedAgent(it, connections)),
    rules: exportedRules(deps, connections, home),
  }
}
