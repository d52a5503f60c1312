import { LRUCache } from 'lru-cache'
import { type JsonObject, listOf, objectOf, parseObject } from '../../../../mcp/json.ts'
import { methodRow } from '../../../../mcp/methods.ts'
import { relatedTaskIn } from '../../../../mcp/tasks.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import type { Clock } from '../../base/clock.ts'
import { Roster } from '../../base/roster.ts'
import type { ClientSession } from '../sessions/client-sessions.ts'
import type { Exchange, ExchangeEnd, ExchangeRequest } from './exchange.ts'

const REMEMBERED_VISITS = 256

/** The same for one client across its sessions. A key alone is not: clients without one share it. */
function clientOf({ session }: ExchangeRequest): string {
  return session ? `${session.agent.id} ${session.source?.id} ${session.key}` : ''
}

/** Calls, reads and unknown methods. A ping or a list causes no question, and says nothing of whose one is. */
function isWork({ wanted }: ExchangeRequest): boolean {
  const row = 'method' in wanted ? methodRow(wanted.method) : undefined
  return !row || row.recordedAs !== undefined
}

/** The requests that run on one lease, and which of them may have caused what its server says. */
export class Causes {
  readonly #shared: boolean
  readonly #clock: Clock
  readonly #running = new Roster<Exchange>()
  /** On a shared server: who gave up a request that may still be at work, and when. */
  readonly #abandoned = new Map<string, number>()
  /** On a shared server: who was sent to each URL, by the elicitation's id. */
  #visits: LRUCache<string, ClientSession> | undefined

  constructor(shared: boolean, clock: Clock) {
    this.#shared = shared
    this.#clock = clock
  }

  all(): Exchange[] {
    return this.#running.all()
  }

  /** Returns the place to give to `remove`. */
  add(exchange: Exchange): number {
    return this.#running.add(exchange)
  }

  remove(place: number, request: ExchangeRequest, end: ExchangeEnd): void {
    this.#running.remove(place)
    if (!this.#shared) return
    if (end.kind === 'lost' && isWork(request)) {
      this.#abandoned.set(clientOf(request), this.#clock.elapsed())
    }
    if (end.kind !== 'rpc_error') return
    for (const visit of listOf(parseObject(end.dataJson ?? '')?.elicitations)) {
      this.noteVisit(objectOf(visit), request.session)
    }
  }

  noteVisit({ elicitationId }: JsonObject, session: ClientSession | undefined): void {
    if (typeof elicitationId !== 'string' || !this.#shared) return
    this.#visits ??= new LRUCache({ max: REMEMBERED_VISITS })
    this.#visits.set(elicitationId, session)
  }

  visitorOf({ elicitationId }: JsonObject): ClientSession | undefined {
    return this.#visits?.get(String(elicitationId))
  }

  /** The requests that may have caused a message. Undefined if they are not all of one client. */
  candidates(params: JsonObject): Exchange[] | undefined {
    const running = this.#running
      .all()
      .filter((it) => it.sent && (!this.#shared || isWork(it.request)))
    const taskId = relatedTaskIn(params)
    const related = running.filter(({ task }) => taskId !== undefined && task?.id === taskId)
    if (related.length > 0) return related
    const oldest = this.#clock.elapsed() - LIMITS.callTotalMs
    for (const [key, at] of this.#abandoned) if (at < oldest) this.#abandoned.delete(key)
    const clients = new Set([
      ...running.map((it) => clientOf(it.request)),
      ...this.#abandoned.keys(),
    ])
    return clients.size > 1 ? undefined : running
  }
}
