import type { LiveProcess, LiveSession, SessionList } from '../contract/sessions.ts'

/** A session with one of its processes. Toolwatch's own copies have no session. */
export interface SessionLine {
  key: string
  session: LiveSession | undefined
  /** Undefined for a session that has no process now. */
  process: LiveProcess | undefined
  /** Undefined for a session at the combined endpoint that has no process now. */
  source: { id: string; name: string } | undefined
}

/** One window of a client, which has a bridge for each server, or else Toolwatch's own copies. */
export interface SessionGroup {
  key: string
  /** Oldest first. Empty for Toolwatch's own copies. */
  sessions: LiveSession[]
  /** Each once, though several of the sessions may share it. */
  processes: LiveProcess[]
  lines: SessionLine[]
}

function windowOf(session: LiveSession): string {
  const { agent_id, client_name, client_version, folder, remote_address } = session
  return JSON.stringify([agent_id, client_name, client_version, folder, remote_address])
}

function lineOf(session: LiveSession | undefined, process: LiveProcess | undefined): SessionLine {
  const { source_id: id, source_name: name } = process ?? session ?? {}
  const source = id && name ? { id, name } : undefined
  return { key: `${session?.id}/${process?.id}`, session, process, source }
}

function groupOf(key: string, sessions: LiveSession[], lines: SessionLine[]): SessionGroup {
  const name = (line: SessionLine): string => line.source?.name.toLowerCase() ?? ''
  return {
    key,
    sessions,
    processes: [...new Set(lines.flatMap(({ process }) => process ?? []))],
    lines: lines.toSorted((a, b) => Number(name(a) > name(b)) - Number(name(a) < name(b))),
  }
}

/** By client and folder, oldest first, and then Toolwatch's own copies. */
export function groupSessions({ sessions, processes }: SessionList): SessionGroup[] {
  const byId = new Map(processes.map((process) => [process.id, process]))
  function linesOf(session: LiveSession): SessionLine[] {
    const used = session.process_ids.map((id) => byId.get(id))
    return (used.length > 0 ? used : [undefined]).map((process) => lineOf(session, process))
  }
  const clients = [...Map.groupBy(sessions, windowOf)].map(([key, members]) =>
    groupOf(key, members, members.flatMap(linesOf)),
  )
  const own = processes
    .filter(({ session_ids }) => session_ids.length === 0)
    .map((process) => lineOf(undefined, process))
  return own.length > 0 ? [...clients, groupOf('own', [], own)] : clients
}

/** Null when none of them could be measured. */
export function memoryOf(processes: LiveProcess[]): number | null {
  const known = processes.flatMap(({ memory_bytes }) => memory_bytes ?? [])
  return known.length > 0 ? known.reduce((sum, bytes) => sum + bytes) : null
}
