import { Text } from '@mantine/core'
import { IconChevronRight } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { LiveSession, SessionList } from '../../../shared/contract/sessions.ts'
import { memoryOf, type SessionGroup, type SessionLine } from '../../../shared/sessions/groups.ts'
import { counted } from '../../../shared/text.ts'
import {
  clientOf,
  endpointOf,
  formatMemory,
  OWN_COPIES,
  processCount,
  processOf,
  remoteOf,
  sharingOf,
} from '../../../shared/words/sessions.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import { formatTime } from '../../components/format.ts'
import { Time } from '../../components/time.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { navigate } from '../../services/route.ts'
import classes from './sessions.module.css'

/** A group's own row, or one of its lines while it is open. */
interface Row {
  group: SessionGroup
  isOpen: boolean
  line?: SessionLine
  sharing?: string
}

/** In a narrower table, the client, the revision and the count give way to the folder. */
const WIDE = 880

function Quiet({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text span inherit c="dimmed">
      {children}
    </Text>
  )
}

function Remark({ text }: { text: string }): ReactNode {
  return (
    <Text span inherit c="dimmed" title={text}>
      <Untrusted text={text} />
    </Text>
  )
}

function GroupName({
  group: {
    sessions: [first],
  },
  isOpen,
}: Row): ReactNode {
  return (
    <span className={classes.group} title={first && clientOf(first)}>
      <IconChevronRight
        size={14}
        data-open={isOpen}
        role="img"
        aria-label={isOpen ? 'Open' : 'Closed'}
      />
      <Untrusted text={first?.agent_name ?? OWN_COPIES.label} />
    </span>
  )
}

/** The end of a path says the most, so its start is what gets cut. */
function Folder({ session }: { session: LiveSession | undefined }): ReactNode {
  if (!session) return <Quiet>{OWN_COPIES.meaning}</Quiet>
  const remote = remoteOf(session)
  if (remote)
    return <span title={`${remote}, through the team port. It gives no folder.`}>{remote}</span>
  if (session.folder === null) return <Quiet>Not known</Quiet>
  return (
    <span className={classes.folder} title={session.folder}>
      <Untrusted text={session.folder} />
    </span>
  )
}

/** What a row says of its session. A line leaves out what its group's row has said already. */
function ifNews(
  { group, line }: Row,
  read: (session: LiveSession) => string,
): LiveSession | undefined {
  const [oldest] = group.sessions
  if (!line) return oldest
  return oldest && line.session && read(line.session) !== read(oldest) ? line.session : undefined
}

const COLUMNS: Column<Row>[] = [
  {
    header: 'Agent',
    width: '3fr',
    cell(row) {
      if (!row.line) return <GroupName {...row} />
      const name = row.line.source?.name
      return (
        <span className={classes.line}>
          {name === undefined ? <Quiet>All its Sources</Quiet> : <Untrusted text={name} />}
        </span>
      )
    },
  },
  {
    header: 'Client',
    width: '3fr',
    hideBelow: WIDE,
    cell({
      group: {
        sessions: [first],
      },
      line,
    }) {
      if (line) return line.session && <Remark text={endpointOf(line.session)} />
      return first && <Remark text={clientOf(first)} />
    },
  },
  {
    header: 'Folder',
    width: '5fr',
    cell({ group, line, sharing }, narrow) {
      if (!line) return <Folder session={group.sessions[0]} />
      return <Remark text={sharing ?? (narrow && line.session ? endpointOf(line.session) : '')} />
    },
  },
  {
    header: 'MCP',
    width: 78,
    hideBelow: WIDE,
    cell: (row) => (
      <Remark text={ifNews(row, (it) => it.protocol_version)?.protocol_version ?? ''} />
    ),
  },
  {
    header: 'Since',
    width: 112,
    hideBelow: 660,
    cell(row) {
      const session = ifNews(row, (it) => formatTime(it.started_at, 'minute'))
      return <Quiet>{session && <Time at={session.started_at} precision="minute" />}</Quiet>
    },
  },
  {
    header: 'Sessions',
    width: 56,
    hideBelow: WIDE,
    align: 'right',
    cell: ({ group, line }) => !line && group.sessions.length > 0 && group.sessions.length,
  },
  {
    header: 'Processes',
    width: 108,
    align: 'right',
    cell({ group, line }) {
      if (!line) return processCount(group.processes)
      const started = (line.process?.tree_size ?? 1) - 1
      const title = started > 0 ? `With ${counted(started, 'other')} that it started` : undefined
      return (
        <Text span inherit c="dimmed" title={title}>
          {processOf(line)}
        </Text>
      )
    },
  },
  {
    header: 'Memory',
    width: 64,
    align: 'right',
    cell({ group, line }) {
      const bytes = line ? (line.process?.memory_bytes ?? null) : memoryOf(group.processes)
      if (bytes === null) return null
      return line ? <Quiet>{formatMemory(bytes)}</Quiet> : formatMemory(bytes)
    },
  },
]

interface SessionTableProps {
  list: SessionList
  groups: SessionGroup[]
  isOpen: (group: SessionGroup) => boolean
  onToggle: (group: SessionGroup) => void
}

export function SessionTable({ list, groups, isOpen, onToggle }: SessionTableProps): ReactNode {
  const sharing = sharingOf(list)
  const rows = groups.flatMap((group): Row[] => {
    const own = { group, isOpen: isOpen(group) }
    if (!own.isOpen) return [own]
    return [own, ...group.lines.map((line) => ({ ...own, line, sharing: sharing(line) }))]
  })

  function open({ group, line }: Row): void {
    if (!line) onToggle(group)
    else if (line.source) navigate(`/sources/${line.source.id}`)
    else navigate(`/agents/${line.session?.agent_id}`)
  }

  return (
    <div className={classes.table}>
      <DataTable
        label="Sessions"
        columns={COLUMNS}
        rows={rows}
        rowKey={({ group, line }) => line?.key ?? group.key}
        rowHeight={32}
        onOpen={open}
      />
    </div>
  )
}
