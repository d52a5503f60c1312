import type { Instant } from '../../../shared/domain.ts'
import { refusalOf } from '../calls/admission.ts'
import { factsOf, holds } from '../calls/facts.ts'
import type { CatalogEntry } from '../catalog/catalog.ts'
import { isFresh } from '../checks/freshness.ts'
import type { Core } from '../core.ts'
import type { SourceRecord } from '../sources/source.ts'
import { History } from '../store/history.ts'
import { durably } from '../store/open.ts'
import type { AgentRecord } from './rows.ts'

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
  readonly history: History<'offers'>
  readonly #core: Core
  readonly #routes = new WeakMap<AgentRecord, Map<string, Route>>()
  readonly #latest = new WeakMap<AgentRecord, { stamp: string; offered: Offered }>()
  readonly #committed = new WeakMap<AgentRecord, Offered>()

  constructor(core: Core) {
    this.#core = core
    this.history = new History(core.db, 'offers')
  }

  /** The Agent's Sources, deleted ones included, by name. */
  sourcesOf(agent: AgentRecord): SourceRecord[] {
    return this.#core.sources.all().filter(({ id }) => holds(agent, id))
  }

  offered(agent: AgentRecord): Offered {
    const { catalog, clock, events } = this.#core
    const now = clock.now()
    const sources = this.sourcesOf(agent)
    const stamp = `${events.revision} ${sources.map((source) => Number(isFresh(now, source.observed))).join('')}`
    const latest = this.#latest.get(agent)
    if (latest?.stamp === stamp) return latest.offered

    const tools = catalog.all(sources).filter((tool) => !this.withheldBecause(agent, tool, now))
    const fresh = { tools, names: tools.map((tool) => catalog.nameOf(tool)?.name ?? '') }
    const offered =
      latest && sameList(latest.offered, fresh) ? Object.assign(latest.offered, fresh) : fresh
    this.#latest.set(agent, { stamp, offered })
    return offered
  }

  /** A Tool is offered exactly when a plain Call to it would be admitted, pauses apart. */
  withheldBecause(
    agent: AgentRecord,
    tool: CatalogEntry,
    now: Instant,
  ): ReturnType<typeof refusalOf> {
    return refusalOf(factsOf(this.#core.approvals, agent, tool, tool, now))
  }

  /** Must succeed before these names reach the Agent. Entries are added or overwritten, never removed. */
  commit(agent: AgentRecord, offered: Offered): void {
    if (this.#committed.get(agent) === offered) return
    const { db, clock } = this.#core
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
  }

  /** By the Agent's Offer, and for a name outside it by the current names. */
  resolve(agent: AgentRecord, name: string): Route | undefined {
    return this.#routesOf(agent).get(name) ?? this.#core.catalog.byModelName(name)
  }

  #routesOf(agent: AgentRecord): Map<string, Route> {
    let routes = this.#routes.get(agent)
    if (routes) return routes
    routes = new Map()
    for (const row of this.history.rows({ agent_id: agent.id })) {
      const source = this.#core.sources.get(row.source_id)
      if (source) routes.set(row.model_name, { source, nativeName: row.native_name })
    }
    this.#routes.set(agent, routes)
    return routes
  }
}
