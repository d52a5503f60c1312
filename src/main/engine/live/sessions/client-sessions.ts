import type { ClientProfile } from '../../../../mcp/capabilities.ts'
import { type Instant, PLAYGROUND } from '../../../../shared/domain.ts'
import { MINUTE } from '../../../../shared/time.ts'
import type { Cancel, Clock } from '../../base/clock.ts'
import { type Events, Signal } from '../../base/events.ts'
import type { AgentRecord } from '../../tenant/agents/rows.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Environment } from '../../upstream/types.ts'

/** A session with nothing open ends after this long. Its client may come back, and gets another. */
export const SILENCE_MS = 30 * MINUTE

/** Where and how a client started its bridge. Only a bridge that can read the data folder gives it. */
export interface ClientLaunch {
  folder: string
  env: Environment
  /** What followed `bridge --source ID --`. */
  args: readonly string[]
}

export interface SessionStart {
  /** The same whenever this client comes back, across restarts too. It grants nothing. */
  key: string
  /** A bridge process, an MCP session over HTTP, or an Agent's HTTP requests that have neither. */
  kind: 'bridge' | 'http' | 'agent'
  agent: AgentRecord
  /** The Source of a Source endpoint. Undefined at the combined endpoint. */
  source: SourceRecord | undefined
  /** A modern client says it anew with each request, so this is the latest. */
  profile: ClientProfile
  launch: ClientLaunch | undefined
  /** The network address of a client on the team port. It has no `launch`, and is asked for no roots. */
  remote?: string | undefined
  /** Set when the Playground plays another client than Toolwatch itself. */
  played?: { pinnedRevision: string | undefined } | undefined
}

/** One client at one endpoint. */
export interface ClientSession extends SessionStart {
  readonly startedAt: Instant
  /** When its last request or stream began or ended. */
  activeAt: Instant
  /** Its open requests and streams, and its Calls that go on without one. */
  uses: number
  ended: boolean
}

export function isPlayground(session: ClientSession | undefined): boolean {
  return session?.agent.id === PLAYGROUND.id
}

/** A remote client's roots would name folders of this machine, and many servers take them as granted. */
export function mayBeAsked(session: ClientSession | undefined, method: string): boolean {
  return !session?.remote || method !== 'roots/list'
}

/** The client sessions that are live. */
export class ClientSessions {
  readonly started = new Signal<ClientSession>()
  readonly ended = new Signal<ClientSession>()
  readonly #deps: { clock: Clock; events: Events }
  readonly #live = new Map<ClientSession, Cancel | undefined>()
  #stopped = false

  constructor(deps: { clock: Clock; events: Events }) {
    this.#deps = deps
  }

  all(): ClientSession[] {
    return [...this.#live.keys()]
  }

  start(start: SessionStart): ClientSession {
    const now = this.#deps.clock.now()
    const session = { ...start, startedAt: now, activeAt: now, uses: 0, ended: this.#stopped }
    if (session.ended) return session
    this.#watchSilence(session, SILENCE_MS)
    this.started.emit(session)
    this.#deps.events.changed('sessions')
    return session
  }

  /** Keeps the session from ending for silence, until `leave`. */
  enter(session: ClientSession): void {
    session.uses++
    session.activeAt = this.#deps.clock.now()
  }

  leave(session: ClientSession): void {
    session.uses--
    session.activeAt = this.#deps.clock.now()
  }

  end(session: ClientSession): void {
    if (session.ended) return
    session.ended = true
    this.#live.get(session)?.()
    this.#live.delete(session)
    this.ended.emit(session)
    this.#deps.events.changed('sessions')
  }

  /** The engine is stopping, or being replaced. A session that starts later has ended already. */
  endAll(): void {
    this.#stopped = true
    for (const session of this.all()) this.end(session)
  }

  #watchSilence(session: ClientSession, ms: number): void {
    const { clock } = this.#deps
    const look = (): void => {
      const silent = session.uses > 0 ? 0 : clock.now() - session.activeAt
      if (silent >= SILENCE_MS) this.end(session)
      else this.#watchSilence(session, SILENCE_MS - Math.max(silent, 0))
    }
    this.#live.set(session, session.kind === 'bridge' ? undefined : clock.after(ms, look))
  }
}
