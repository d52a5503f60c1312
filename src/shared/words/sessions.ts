import type { Invoke } from '../contract/index.ts'
import type { LiveProcess, LiveSession, SessionList } from '../contract/sessions.ts'
import type { Source, SourceOptions } from '../contract/sources.ts'
import type { Tool } from '../contract/tools.ts'
import type { Explanation } from '../explanations.ts'
import { MIB } from '../limits.ts'
import { memoryOf, type SessionLine } from '../sessions/groups.ts'
import { counted, formatCount, listed } from '../text.ts'

/** How many clients a sentence names. The rest are counted. */
const NAMED = 4

export const SHARE: Record<SourceOptions['share'], { label: string; meaning: string }> = {
  session: {
    label: 'One for each session',
    meaning: 'Each window of a client has its own, as it would without Toolwatch.',
  },
  agent: {
    label: 'One for each Agent',
    meaning: 'For clients that reconnect for each Call.',
  },
  all: {
    label: 'One for all',
    meaning: 'For heavy servers, and those that can run only once. Clients see each other’s state.',
  },
}

/** Shown in place of the freshness of a Source that `needs_client`, while none uses it. */
export const NEEDS_CLIENT: Explanation = {
  label: 'Waits for a client',
  meaning:
    'This server starts with what a client’s window gives it, so it is checked only while a client uses it.',
  nextStep: 'Open the client.',
}

/** Why the Playground has no use for a Source that `needs_client`. */
export const ONLY_FOR_CLIENTS = {
  label: 'This server runs only for a client',
  meaning:
    'It starts with what a client’s window gives it, such as its folder, and the Playground has none. Call its Tools from the client, and see those Calls in Tasks.',
}

export function waitsForClient({ needs_client, freshness, failing_since }: Source): boolean {
  const isCurrent = freshness === 'active' || freshness === 'no_tools_reported'
  return needs_client && !isCurrent && failing_since === null
}

/** Whether a Tool has expired only because no client is using its Source. */
export function toolWaitsForClient(state: Tool['state'], source: Source | undefined): boolean {
  return state === 'expired' && source !== undefined && waitsForClient(source)
}

export const OWN_COPIES = { label: 'Toolwatch', meaning: 'For Checks and the Playground' }

export const NO_SESSIONS =
  'A session begins when a client starts and reaches a server through Toolwatch.'

/** "48 MiB", "1.2 GiB". */
export function formatMemory(bytes: number): string {
  const mib = Math.ceil(bytes / MIB)
  return mib < 1000 ? `${mib} MiB` : `${(mib / 1024).toFixed(1)} GiB`
}

/** "3 processes": those that Toolwatch started, without the servers that are reached by URL. */
export function processCount(processes: LiveProcess[]): string {
  const count = processes.filter(({ pid }) => pid !== null).length
  return `${formatCount(count)} ${count === 1 ? 'process' : 'processes'}`
}

/** "24 sessions · 25 processes · 1.2 GiB". */
export function sessionTotals({ sessions, processes }: SessionList): string {
  const bytes = memoryOf(processes)
  return [
    sessions.length > 0 ? counted(sessions.length, 'session') : 'No live sessions',
    processCount(processes),
    bytes && formatMemory(bytes),
  ]
    .filter(Boolean)
    .join(' · ')
}

/** "claude-code 2.1.358", or nothing if the client did not say. */
export function clientOf({ client_name, client_version }: LiveSession): string {
  return [client_name, client_version].filter(Boolean).join(' ')
}

/** "Remote, at 192.168.1.31", for a member's session on the team port. */
export function remoteOf({ remote_address }: LiveSession): string | undefined {
  return remote_address ? `Remote, at ${remote_address}` : undefined
}

/** "Source endpoint", or "Combined endpoint over HTTP". */
export function endpointOf({ source_id, kind }: LiveSession): string {
  return `${source_id === null ? 'Combined' : 'Source'} endpoint${kind === 'bridge' ? '' : ' over HTTP'}`
}

/** "pid 4120", or "pid 4120 +3" if it has started three more. */
export function processOf({ process }: SessionLine): string {
  if (!process) return 'none now'
  if (process.pid === null) return 'by URL'
  const started = (process.tree_size ?? 1) - 1
  return `pid ${process.pid}${started > 0 ? ` +${started}` : ''}`
}

function lastPartOf(folder: string): string {
  return folder.split(/[\\/]/).findLast(Boolean) ?? folder
}

/** "Claude Code in shop and Cursor". A folder has its whole path only if another has its name. */
export function whoseSessions(sessions: Pick<LiveSession, 'agent_name' | 'folder'>[]): string {
  const namesakes = Map.groupBy(new Set(sessions.flatMap(({ folder }) => folder ?? [])), lastPartOf)
  const names = sessions.map(({ agent_name, folder }) => {
    if (folder === null) return agent_name
    const name = lastPartOf(folder)
    return `${agent_name} in ${namesakes.get(name)?.length === 1 ? name : folder}`
  })
  const all = [...new Set(names)]
  const named = all.length > NAMED ? all.slice(0, NAMED - 1) : all
  return listed(named === all ? all : [...named, `${all.length - named.length} more`])
}

/** Gives the function that says who shares a line's process, if anybody does. */
export function sharingOf({
  sessions,
  processes,
}: SessionList): (line: SessionLine) => string | undefined {
  const byId = new Map(sessions.map((session) => [session.id, session]))
  const words = new Map<LiveProcess | undefined, string>()
  for (const process of processes) {
    const users = process.session_ids.flatMap((id) => byId.get(id) ?? [])
    if (users.length > 1) {
      words.set(process, `Shared by ${counted(users.length, 'session')}: ${whoseSessions(users)}`)
    }
  }
  return ({ process }) => words.get(process)
}

/** `several`: the action concerns more than one server. */
export function cutSentence(sessions: LiveSession[], several: boolean): string {
  const keeps = several ? 'the servers keep' : 'the server keeps'
  return `This cuts ${counted(sessions.length, 'live session')}: ${whoseSessions(sessions)}. What ${keeps} for a session, such as an open browser page, is lost.`
}

/**
 * Says whose sessions an action would cut: one that ends the processes of `source`, or of every
 * Source. Undefined when there are none.
 */
export async function sessionsCut(invoke: Invoke, source?: string): Promise<string | undefined> {
  // The action itself reports an unknown Source, or an engine that has stopped.
  const list = await invoke('sessions.list', { source, memory: false }).catch(() => undefined)
  if (!list || list.sessions.length === 0) return undefined
  return cutSentence(list.sessions, source === undefined)
}
