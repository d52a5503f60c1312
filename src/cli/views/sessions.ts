import type { SessionList } from '../../shared/contract/sessions.ts'
import {
  groupSessions,
  memoryOf,
  type SessionGroup,
  type SessionLine,
} from '../../shared/sessions/groups.ts'
import {
  clientOf,
  endpointOf,
  formatMemory,
  NO_SESSIONS,
  OWN_COPIES,
  processOf,
  remoteOf,
  sessionTotals,
  sharingOf,
} from '../../shared/words/sessions.ts'
import { table, type TextColumn } from '../table.ts'
import { line, lines, paint, render, type Text } from '../text.ts'
import { relativeTime } from '../time.ts'

function heading({ sessions: [first], processes }: SessionGroup): Text {
  const bytes = memoryOf(processes)
  const facts = first ? [clientOf(first), remoteOf(first) ?? first.folder] : [OWN_COPIES.meaning]
  const rest = [...facts, bytes !== null && formatMemory(bytes)].filter(Boolean)
  return line(
    paint('strong', first?.agent_name ?? OWN_COPIES.label),
    ...rest.map((fact) => ` · ${fact}`.replaceAll(/\s/g, ' ')),
  )
}

export function sessionsView(list: SessionList): Text {
  const groups = groupSessions(list)
  if (groups.length === 0) return `No live sessions. ${NO_SESSIONS}`
  const sharing = sharingOf(list)
  const columns: TextColumn<SessionLine>[] = [
    { title: 'Source', cell: ({ source }) => source?.name ?? 'all its Sources' },
    { title: 'Process', cell: processOf },
    {
      title: 'Memory',
      align: 'right',
      cell: ({ process }) => (process?.memory_bytes ? formatMemory(process.memory_bytes) : null),
    },
    { title: 'MCP', cell: ({ session }) => session?.protocol_version },
    { title: 'Since', cell: ({ session }) => session && relativeTime(session.started_at) },
    {
      title: 'Endpoint',
      cell: (each) =>
        each.session && [endpointOf(each.session), sharing(each)].filter(Boolean).join('. '),
    },
  ]
  // One table for all groups, so that their columns line up.
  const all = groups.flatMap((group) => group.lines)
  const [titles, ...rows] = render(table(all, columns)).split('\n')
  const indented = (row = ''): Text => ({ styled: `  ${row}` })
  return lines(
    indented(titles),
    ...groups.map((group) =>
      lines(heading(group), ...rows.splice(0, group.lines.length).map(indented), ''),
    ),
    sessionTotals(list),
  )
}
