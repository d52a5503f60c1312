import { Input, NativeSelect } from '@mantine/core'
import { IconSearch } from '@tabler/icons-react'
import { type ReactNode, useMemo, useState } from 'react'
import { isLoggedAt, LOG_LEVELS } from '../../../../mcp/logs.ts'
import type { ServerLog } from '../../../../shared/contract/playground-session.ts'
import type { Source } from '../../../../shared/contract/sources.ts'
import { payloadValue } from '../../../../shared/payload.ts'
import { shortened } from '../../../../shared/text.ts'
import { Tag } from '../../../components/badges.tsx'
import { type Column, DataTable } from '../../../components/data-table.tsx'
import { CodeBlock } from '../../../components/json/code-block.tsx'
import { Time } from '../../../components/time.tsx'
import { Untrusted } from '../../../components/untrusted.tsx'
import { useAction } from '../../../services/engine.ts'
import { ToolsOnly } from '../parts/held-back.tsx'
import { useSession } from '../state/session.ts'
import { Nothing, Scrolled } from './parts.tsx'
import classes from './drawer.module.css'

type Line = ServerLog & { key: string; text: string }

const ROW_CHARACTERS = 300

function LevelTag({ level }: Line): ReactNode {
  const tone =
    !LOG_LEVELS.includes(level) || !isLoggedAt('warning', level)
      ? 'gray'
      : level === 'warning'
        ? 'yellow'
        : 'red'
  return (
    <Tag tone={tone}>
      <Untrusted text={level} />
    </Tag>
  )
}

const COLUMNS: Column<Line>[] = [
  { header: 'Time', width: 90, cell: ({ at }) => <Time at={at} /> },
  { header: 'Level', width: 90, cell: (line) => <LevelTag {...line} /> },
  {
    header: 'Message',
    cell: ({ logger, text }) => (
      <Untrusted mono text={shortened(logger ? `${logger}: ${text}` : text, ROW_CHARACTERS)} />
    ),
  },
]

function linesOf(logs: ServerLog[]): Line[] {
  const perInstant = new Map<string, number>()
  return logs.map((log) => {
    const nth = (perInstant.get(log.at) ?? 0) + 1
    perInstant.set(log.at, nth)
    const data = payloadValue(log.data_json)
    return {
      ...log,
      key: `${log.at} ${nth}`,
      text: typeof data === 'string' ? data : log.data_json,
    }
  })
}

/** The server's MCP logs, newest first. The level is the one that the server is asked for. */
export function Logs({ source }: { source: Source }): ReactNode {
  const { source_id: id } = source
  const logs = useSession(id, (state) => state.logs)
  const level = useSession(id, ({ client }) => client.log_level)
  const setClient = useAction('playground.setClient')
  const [search, setSearch] = useState('')
  const [selected, select] = useState<Line>()
  const lines = useMemo(() => linesOf(logs ?? []).toReversed(), [logs])
  if (source.contract === 'strict') {
    return (
      <Scrolled label="Logs">
        <ToolsOnly source={source} />
      </Scrolled>
    )
  }
  const rows = lines.filter((line) =>
    `${line.level} ${line.logger ?? ''} ${line.text}`.toLowerCase().includes(search.toLowerCase()),
  )
  return (
    <>
      <div className={classes.controls}>
        <Input
          type="search"
          size="xs"
          w={200}
          aria-label="Search logs"
          placeholder="Search logs"
          leftSection={<IconSearch size={13} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <NativeSelect
          size="xs"
          aria-label="Log level"
          value={level ?? ''}
          data={[
            ...LOG_LEVELS.map((value) => ({ value, label: `Ask for ${value} and up` })),
            { value: '', label: 'Ask for no level' },
          ]}
          onChange={({ target }) =>
            setClient.mutate({ source: id, log_level: target.value || null })
          }
        />
      </div>
      {rows.length === 0 ? (
        <Nothing>
          {search ? 'No log matches.' : 'Logs that the server sends over MCP appear here.'}
        </Nothing>
      ) : (
        <div className={classes.beside}>
          <DataTable
            label="Logs"
            hideHeader
            rowHeight={28}
            columns={COLUMNS}
            rows={rows}
            rowKey={({ key }) => key}
            selectedKey={selected?.key}
            onSelect={select}
          />
          {selected && (
            <Scrolled label="Log">
              <CodeBlock text={selected.text} isJson={selected.text === selected.data_json} />
            </Scrolled>
          )}
        </div>
      )}
    </>
  )
}
