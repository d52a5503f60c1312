import type { NameChange } from '../../../../shared/contract/agents.ts'
import type { Events } from '../../base/events.ts'
import type { SettingsStore } from '../../base/settings.ts'
import type { Agents } from '../agents/agents.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { Catalog } from '../catalog/catalog.ts'
import type { Offers } from './offers.ts'

interface NameChangesDeps {
  events: Events
  settings: SettingsStore
  catalog: Catalog
  agents: Agents
  offers: Offers
}

const SETTING = 'acknowledged_names'

/** By Agent id: the model name that the user last acknowledged for a Tool. */
type Acknowledged = Record<string, [sourceId: string, nativeName: string, name: string][]>

/** Model names, by Source id and native name. */
type KnownNames = Map<string, Map<string, string>>

/**
 * A client's allow and deny rules name Tools, and stop matching when a model name changes. They are
 * taken to hold the name that the user last acknowledged, or else the first that the Agent was given.
 */
export class NameChanges {
  readonly #deps: NameChangesDeps
  readonly #known = new WeakMap<AgentRecord, KnownNames>()
  readonly #latest = new WeakMap<AgentRecord, { revision: number; changes: NameChange[] }>()

  constructor(deps: NameChangesDeps) {
    this.#deps = deps
    deps.offers.grew.on((agent) => this.#forget(agent))
  }

  /** In the order of the new names. */
  of(agent: AgentRecord): NameChange[] {
    const { revision } = this.#deps.events
    let latest = this.#latest.get(agent)
    if (latest?.revision !== revision) {
      this.#latest.set(agent, (latest = { revision, changes: this.#find(agent) }))
    }
    return latest.changes
  }

  acknowledge(agent: AgentRecord, changes: readonly NameChange[]): void {
    const { agents, events, settings } = this.#deps
    const kept = Object.entries(this.#acknowledged()).filter(([id]) => agents.get(id)?.tokenHash)
    const all = Object.fromEntries(kept)
    const names = new Map<string, Acknowledged[string][number]>()
    const now = changes.map((it): Acknowledged[string][number] => [
      it.source_id,
      it.native_tool_name,
      it.new_name,
    ])
    for (const row of [...(all[agent.id] ?? []), ...now]) names.set(`${row[0]} ${row[1]}`, row)
    settings.write(SETTING, { ...all, [agent.id]: [...names.values()] })
    this.#forget(agent)
    events.changed('agents')
  }

  #find(agent: AgentRecord): NameChange[] {
    const { catalog, offers } = this.#deps
    // In search mode the client sees only Toolwatch's own two names.
    if (agent.searchMode) return []
    const known = this.#knownTo(agent)
    if (known.size === 0) return []
    const changes: NameChange[] = []
    for (const source of offers.sourcesOf(agent)) {
      if (source.status !== 'live') continue
      for (const [nativeName, old] of known.get(source.id) ?? []) {
        const tool = catalog.toolsOf(source).get(nativeName)
        const name = tool && catalog.nameOf(tool)?.name
        if (name === undefined || name === old) continue
        changes.push({
          source_id: source.id,
          source_name: source.name,
          native_tool_name: nativeName,
          old_name: old,
          new_name: name,
        })
      }
    }
    return changes.toSorted((a, b) => (a.new_name < b.new_name ? -1 : 1))
  }

  #knownTo(agent: AgentRecord): KnownNames {
    let known = this.#known.get(agent)
    if (known) return known
    known = new Map()
    const acknowledged = this.#acknowledged()[agent.id] ?? []
    const newestFirst = this.#deps.offers.everListed(agent).toReversed()
    for (const [sourceId, nativeName, name] of [...newestFirst, ...acknowledged]) {
      known.set(sourceId, (known.get(sourceId) ?? new Map<string, string>()).set(nativeName, name))
    }
    this.#known.set(agent, known)
    return known
  }

  #acknowledged(): Acknowledged {
    return (this.#deps.settings.read(SETTING) ?? {}) as Acknowledged
  }

  #forget(agent: AgentRecord): void {
    this.#known.delete(agent)
    this.#latest.delete(agent)
  }
}
