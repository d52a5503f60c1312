import type { Database } from 'better-sqlite3'
import type { Era } from '../../../mcp/eras.ts'
import type { Agents } from '../../engine/tenant/agents/agents.ts'
import type { AgentRecord } from '../../engine/tenant/agents/rows.ts'
import { ListWatchers } from './list-watchers.ts'
import { OpenRequests } from './open-requests.ts'
import type { SessionIds } from './session-ids.ts'
import type { ToolCallDeps } from './tool-calls.ts'
import { ToolLists, type ToolListsDeps } from './tool-lists.ts'

export interface EndpointDeps extends ToolListsDeps, ToolCallDeps {
  db: Database
  agents: Agents
}

/** The Agent and its lists, as one set of services knows them. */
interface Standing {
  deps: EndpointDeps
  agent: AgentRecord
  lists: ToolLists
}

/**
 * The gateway as the holder of one token sees it: its streams and its open requests. It outlives a
 * restore, which replaces the services, if the restored Agent has the same token.
 */
export class AgentEndpoint {
  readonly agentId: string
  readonly sessions: SessionIds
  readonly requests = new OpenRequests()
  readonly watchers = new ListWatchers()
  readonly #tokenHash: string | null
  readonly #deps: () => EndpointDeps
  #standing: Standing
  /** The list that this Agent's clients last knew of. */
  #known: object | undefined

  constructor(deps: () => EndpointDeps, agent: AgentRecord, sessions: SessionIds) {
    this.agentId = agent.id
    this.sessions = sessions
    this.#tokenHash = agent.tokenHash
    this.#deps = deps
    this.#standing = { deps: deps(), agent, lists: new ToolLists(deps()) }
  }

  get standing(): Standing {
    const deps = this.#deps()
    const agent = deps.agents !== this.#standing.deps.agents && deps.agents.get(this.agentId)
    if (agent) this.#standing = { deps, agent, lists: new ToolLists(deps) }
    return this.#standing
  }

  get isRevoked(): boolean {
    const { agent } = this.standing
    return agent.tokenHash !== this.#tokenHash || this.#deps().agents.get(agent.id) !== agent
  }

  /** The JSON array of the Agent's Tools. */
  async list(era: Era): Promise<Buffer> {
    const { agent, lists } = this.standing
    const list = await lists.list(agent, era)
    if (this.isRevoked) throw new Error('The token was revoked.')
    // A restore came between, so this list is of a catalog that is gone.
    if (this.standing.lists !== lists) return this.list(era)
    this.noteList()
    return list
  }

  /** From now on a client knows the list, or listens, so changes to it are announced. */
  noteList(): void {
    this.#known ??= this.#listIdentity()
  }

  announceIfChanged(): void {
    if (!this.#known) return
    const current = this.#listIdentity()
    if (current === this.#known) return
    this.#known = current
    this.watchers.announce()
  }

  #listIdentity(): object {
    const { agent, lists } = this.standing
    return lists.identity(agent)
  }
}
