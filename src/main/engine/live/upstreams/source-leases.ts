import { ToolwatchError } from '../../../../shared/errors.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { MINUTE } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import { holds } from '../../tenant/offers/facts.ts'
import { isCommand, type SourceRecord } from '../../tenant/sources/source.ts'
import { type ClientSession, isPlayground } from '../sessions/client-sessions.ts'
import type { Lease } from './lease.ts'

/** How long an Agent's process outlives its last session, for a client that reconnects. */
const LINGER_MS = 30 * MINUTE

/** Whom a lease is for. */
export type Lessee = ClientSession | AgentRecord | 'all' | 'own' | 'played'

export function lesseeOf(source: SourceRecord, session: ClientSession): Lessee {
  const { share, contract } = source.options
  if (isPlayground(session)) return session.played ? 'played' : 'own'
  if (share !== 'all') return share === 'agent' ? session.agent : session
  // A server that is told of no client has nothing to learn from a new start.
  return contract === 'strict' ? 'own' : 'all'
}

/** The leases of one Source. */
export class SourceLeases {
  /** With those that are leaving. */
  readonly all = new Set<Lease>()
  readonly #current = new Map<Lessee, Lease>()
  readonly #source: SourceRecord
  readonly #clock: Clock
  readonly #open: (session: ClientSession | undefined) => Lease
  /** Cancels the end of each Agent's lease that has no session. */
  readonly #lingering = new Map<Lease, () => void>()

  constructor(
    source: SourceRecord,
    clock: Clock,
    open: (session: ClientSession | undefined) => Lease,
  ) {
    this.#source = source
    this.#clock = clock
    this.#open = open
  }

  get(lessee: Lessee): Lease | undefined {
    const lease = this.#current.get(lessee)
    return lease?.vacated ? undefined : lease
  }

  /** Toolwatch's own copy and the Playground's, of which one runs at a time. */
  ours(): Lease[] {
    return [this.get('own'), this.get('played')].filter((lease) => lease !== undefined)
  }

  /** Those that clients use. */
  ofClients(): Lease[] {
    return [...this.#current.values()].filter(
      (lease) => !lease.isOwn && !lease.isPlayed && !lease.vacated,
    )
  }

  /** Throws when the Source has all the processes that it may have, and each is busy. */
  add(lessee: Lessee, session: ClientSession | undefined): Lease {
    if (lessee !== 'own' && lessee !== 'played' && isCommand(this.#source)) this.#makeRoom()
    const lease = this.#open(lessee === 'own' ? undefined : session)
    this.#current.set(lessee, lease)
    this.all.add(lease)
    void lease.ended.then(() => {
      this.all.delete(lease)
      this.#stopLingering(lease)
      if (this.#current.get(lessee) === lease) this.#current.delete(lessee)
    })
    return lease
  }

  join(lease: Lease, session: ClientSession): void {
    if (isPlayground(session)) return void (lease.playground = session)
    lease.holders.add(session)
    this.#stopLingering(lease)
  }

  /** The session has ended. An upstream session over HTTP lets its Calls finish first. */
  leave(lease: Lease, session: ClientSession): void {
    if (lease.playground === session) {
      lease.playground = undefined
      return lease.isPlayed ? lease.retire() : undefined
    }
    lease.holders.delete(session)
    if (lease.shared) {
      if (lease.holders.size > 0 || lease !== this.get(session.agent)) return
      this.#lingering.set(
        lease,
        this.#clock.after(LINGER_MS, () => lease.retire()),
      )
    } else if (isCommand(this.#source)) void lease.close()
    else lease.retire()
  }

  /** An Agent that no longer has the Source keeps no process of it. */
  follow(agent: AgentRecord): void {
    if (agent.removedAt === null && holds(agent, this.#source.id)) return
    for (const [lessee, lease] of this.#current) {
      if (typeof lessee === 'string') continue
      if (('agent' in lessee ? lessee.agent : lessee) === agent) lease.retire()
    }
  }

  #stopLingering(lease: Lease): void {
    this.#lingering.get(lease)?.()
    this.#lingering.delete(lease)
  }

  #makeRoom(): void {
    const leases = this.ofClients()
    if (leases.length < LIMITS.processesPerSource) return
    const [longestIdle] = leases.filter((it) => it.idle).sort((a, b) => a.usedAt - b.usedAt)
    if (longestIdle) return void longestIdle.close()
    throw new ToolwatchError(
      'unavailable',
      `"${this.#source.name}" already runs ${LIMITS.processesPerSource} processes, and each is busy. Try again later, or have its sessions share a process (--share).`,
    )
  }
}
