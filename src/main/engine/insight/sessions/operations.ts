import type { Handlers } from '../../../../shared/contract/index.ts'
import type {
  LiveProcess,
  LiveSession,
  SessionList,
  sessionsContract,
} from '../../../../shared/contract/sessions.ts'
import { shortened } from '../../../../shared/text.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Log } from '../../base/log.ts'
import { turns } from '../../base/pacing.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { ClientSession, ClientSessions } from '../../live/sessions/client-sessions.ts'
import type { Lease } from '../../live/upstreams/lease.ts'
import type { Upstreams } from '../../live/upstreams/upstreams.ts'
import { isCommand, type SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { measureTrees } from './tree-memory.ts'

interface SessionOperationsDeps {
  log: Log
  masker: Masker
  sources: Sources
  sessions: ClientSessions
  upstreams: Upstreams
}

/** A client can call itself anything, at any length. */
const CLIENT_TEXT_CHARACTERS = 100

function isInUse({ source, pid, holders, isOwn, vacated }: Lease): boolean {
  // One that its last session has just left is about to exit, and is not Toolwatch's own copy.
  if (vacated && !isOwn && holders.size === 0) return false
  return isCommand(source) ? pid !== undefined : holders.size > 0
}

export function sessionOperations(deps: SessionOperationsDeps): Handlers<typeof sessionsContract> {
  const { log, masker, sessions, sources, upstreams } = deps
  const ids = new WeakMap<ClientSession | Lease, number>()
  const inTurn = turns()
  let lastId = 0

  function idOf(thing: ClientSession | Lease): number {
    const id = ids.get(thing) ?? ++lastId
    ids.set(thing, id)
    return id
  }

  function told(text: unknown): string | null {
    if (typeof text !== 'string' || text === '') return null
    return shortened(masker.mask(text), CLIENT_TEXT_CHARACTERS)
  }

  function sessionView(session: ClientSession, used: Lease[]): LiveSession {
    const { agent, launch, profile, source } = session
    return {
      id: idOf(session),
      kind: session.kind,
      agent_id: agent.id,
      agent_name: agent.name,
      client_name: told(profile.info?.name),
      client_version: told(profile.info?.version),
      protocol_version: told(profile.revision) ?? '',
      source_id: source?.id ?? null,
      source_name: source?.name ?? null,
      folder: launch ? masker.mask(launch.folder) : null,
      remote_address: session.remote ?? null,
      started_at: timestamp(session.startedAt),
      process_ids: used.map(idOf),
    }
  }

  function processView(lease: Lease): LiveProcess {
    const { source } = lease
    return {
      id: idOf(lease),
      pid: lease.pid ?? null,
      source_id: source.id,
      source_name: source.name,
      share: source.options.share,
      session_ids: [...lease.holders].map(idOf),
      memory_bytes: null,
      tree_size: null,
    }
  }

  function list(only: SourceRecord | undefined): SessionList {
    const leases = upstreams.leases().filter((it) => (!only || it.source === only) && isInUse(it))
    const uses = Map.groupBy(
      leases.flatMap((lease) => [...lease.holders].map((session) => ({ session, lease }))),
      ({ session }) => session,
    )
    return {
      sessions: sessions
        .all()
        .filter((session) => !only || session.source === only || uses.has(session))
        .map((session) => sessionView(session, uses.get(session)?.map(({ lease }) => lease) ?? [])),
      processes: leases.map(processView),
    }
  }

  async function addMemory(processes: LiveProcess[]): Promise<void> {
    const pids = processes.flatMap(({ pid }) => pid ?? [])
    if (pids.length === 0) return
    const trees = await inTurn(() => measureTrees(pids))
    for (const running of processes) {
      const tree = running.pid === null ? undefined : trees.get(running.pid)
      if (tree) Object.assign(running, { memory_bytes: tree.bytes, tree_size: tree.size })
    }
  }

  return {
    async 'sessions.list'({ source, memory }) {
      const found = list(source === undefined ? undefined : sources.find(source))
      if (memory) {
        await addMemory(found.processes).catch((error: unknown) =>
          log.warn({ err: error }, 'The memory of processes could not be read'),
        )
      }
      return found
    },
  }
}
