import type { Database } from 'better-sqlite3'
import type { Instant } from '../../../../shared/domain.ts'
import { obstacleTo } from '../../../../shared/tool-states.ts'
import type { Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import { History } from '../../base/store/history.ts'
import { durably } from '../../base/store/open.ts'
import type { Agents } from '../agents/agents.ts'
import type { AgentRecord } from '../agents/rows.ts'
import type { Approvals } from '../catalog/approvals.ts'
import type { CatalogEntry, Catalog } from '../catalog/catalog.ts'
import type { Rules } from '../rules/rules.ts'
import { isFresh } from '../sources/freshness.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Sources } from '../sources/sources.ts'
import { refusalOf } from './admission.ts'
import { factsOf, holds } from './facts.ts'

interface OffersDeps {
  db: Database
  clock: Clock
  events: Events
  sources: Sources
  catalog: Catalog
  approvals: Approvals
  agents: Agents
  rules: Rules
}

/** The Tool that a name means, whether or not it is still in the catalog. */
export interface Route {
  source: SourceRecord
  nativeName: string
}

/** What an Agent is offered. The same object is given for as long as the list stays the same. */
export interface Offered {
  tools: readonly CatalogEntry[]
  /** The model name of each of `tools`. */
  names: readonly string[]
}

interface Snapshot {
  stamp: string
  offered: Offered
  anywhere: readonly CatalogEntry[]
}

function sameList(a: Offered, b: Offered): boolean {
  return (
    a.tools.length === b.tools.length &&
    a.tools.every((tool, at) => {
      const other = b.tools[at]
      return (
        a.names[at] === b.names[at] &&
        tool.source === other?.source &&
        tool.definitionId === other.definitionId
      )
    })
  )
}

/** What each Agent is offered now, and each name ever listed to it with the Tool that it meant. */
export class Offers {
  /** Names have joined an Agent's Offer. */
  readonly grew = new Signal<AgentRecord>()
  readonly history: History<'offers'>
  readonly #deps: OffersDeps
  readonly #routes = new WeakMap<AgentRecord, Map<string, Route>>()
  readonly #latest = new WeakMap<AgentRecord, Snapshot>()
  readonly #committed = new WeakMap<AgentRecord, Offered>()

  constructor(deps: OffersDeps) {
    this.#deps = deps
    this.history = new History(deps.db, 'offers')
    deps.agents.removing.on(({ id }) => this.history.end([{ agent_id: id }], deps.clock.now()))
  }

  /** The Agent's Sources, deleted ones included, by name. */
  sourcesOf(agent: AgentRecord): SourceRecord[] {
    return this.#deps.sources.all().filter(({ id }) => holds(agent, id))
  }

  /** At the combined endpoint. */
  offered(agent: AgentRecord): Offered {
    return this.#snapshot(agent).offered
  }

  /** The Tools in the catalogs that either endpoint offers. */
  offeredAnywhere(agent: AgentRecord): readonly CatalogEntry[] {
    return this.#snapshot(agent).anywhere
  }

  #snapshot(agent: AgentRecord): Snapshot {
    const { catalog, clock, events } = this.#deps
    const now = clock.now()
    const sources = this.sourcesOf(agent)
    const stamp = `${events.revision} ${sources.map((source) => Number(isFresh(now, source.observed))).join('')}`
    const latest = this.#latest.get(agent)
    if (latest?.stamp === stamp) return latest

    const anywhere = catalog
      .all(sources)
      .filter((tool) => !this.withheldBecause(agent, tool, now, true))
    const tools = anywhere.filter((tool) => !obstacleTo(tool, false))
    const fresh = { tools, names: tools.map((tool) => catalog.nameOf(tool)?.name ?? '') }
    const offered =
      latest && sameList(latest.offered, fresh) ? Object.assign(latest.offered, fresh) : fresh
    const snapshot = { stamp, offered, anywhere }
    this.#latest.set(agent, snapshot)
    return snapshot
  }

  /** A Tool is offered unless every Call to it would be refused, pauses and limits apart. */
  withheldBecause(
    agent: AgentRecord,
    tool: CatalogEntry,
    now: Instant,
    asItself = false,
  ): ReturnType<typeof refusalOf> {
    const { approvals, rules } = this.#deps
    const facts = factsOf(approvals, agent, tool, tool, now, asItself)
    facts.rules = rules.denyingOutright(agent.id, tool)
    return refusalOf(facts)
  }

  /** Must succeed before these names reach the Agent. Entries are added or overwritten, never removed. */
  commit(agent: AgentRecord, offered: Offered): void {
    if (this.#committed.get(agent) === offered) return
    const { db, clock } = this.#deps
    const routes = this.#routesOf(agent)
    const changed = new Map<string, Route>()
    for (const [at, { source, nativeName }] of offered.tools.entries()) {
      const name = offered.names[at] ?? ''
      const known = routes.get(name)
      if (known?.source !== source || known.nativeName !== nativeName)
        changed.set(name, { source, nativeName })
    }
    const rows = [...changed].map(([name, { source, nativeName }]) => ({
      agent_id: agent.id,
      model_name: name,
      source_id: source.id,
      native_name: nativeName,
    }))
    const overwritten = [...changed.keys()].filter((name) => routes.has(name))
    if (rows.length > 0) {
      const now = clock.now()
      durably(db, () => {
        this.history.end(
          overwritten.map((name) => ({ agent_id: agent.id, model_name: name })),
          now,
        )
        this.history.begin(rows, now)
      })
    }
    for (const [name, route] of changed) routes.set(name, route)
    this.#committed.set(agent, offered)
    if (changed.size > 0) this.grew.emit(agent)
  }

  /** Each name on record as listed to the Agent, also one that now means another Tool, oldest first. */
  everListed(agent: AgentRecord): [sourceId: string, nativeName: string, name: string][] {
    return this.#deps.db
      .prepare<[string], [string, string, string]>(
        'SELECT source_id, native_name, model_name FROM offers WHERE agent_id = ? ORDER BY rowid',
      )
      .raw()
      .all(agent.id)
  }

  /** By the Agent's Offer, and for a name outside it by the current names. */
  resolve(agent: AgentRecord, name: string): Route | undefined {
    return this.#routesOf(agent).get(name) ?? this.#deps.catalog.byModelName(name)
  }

  #routesOf(agent: AgentRecord): Map<string, Route> {
    let routes = this.#routes.get(agent)
    if (routes) return routes
    routes = new Map()
    for (const row of this.history.rows({ agent_id: agent.id })) {
      const source = this.#deps.sources.get(row.source_id)
      if (source) routes.set(row.model_name, { source, nativeName: row.native_name })
    }
    this.#routes.set(agent, routes)
    return routes
  }
}
