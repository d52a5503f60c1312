import { IconAlertTriangle, IconMinus, IconPencil, IconPlus } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import type { AwaitingTool, ToolChange } from '../../../shared/contract/history.ts'
import { whoseSessions } from '../../../shared/words/sessions.ts'
import { Tag } from '../../components/badges.tsx'
import { DataTable, type Column } from '../../components/data-table.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useFilters } from '../../services/route.ts'
import classes from './changes.module.css'

const KINDS = {
  added: { label: 'Added', tone: 'green', icon: IconPlus },
  removed: { label: 'Removed', tone: 'gray', icon: IconMinus },
  changed: { label: 'Changed', tone: 'gray', icon: IconPencil },
} as const

type Changed = ToolChange & Partial<AwaitingTool>

function Entry(tool: Changed): ReactNode {
  const { label, ...look } = KINDS[tool.kind]
  const { in_catalog, listed_to = [] } = tool
  return (
    <div className={classes.entry}>
      <Untrusted mono text={tool.native_tool_name} />
      <div>
        <Tag {...look}>{label}</Tag>
        {tool.breaking && (
          <Tag tone="red" icon={IconAlertTriangle}>
            Breaking
          </Tag>
        )}
      </div>
      {in_catalog === false && (
        <span className={classes.whose}>
          <Untrusted text={whoseSessions(listed_to) || 'An earlier session'} />
        </span>
      )}
    </div>
  )
}

const COLUMNS: Column<Changed>[] = [{ header: 'Tool', cell: (tool) => <Entry {...tool} /> }]

interface Props<Row> {
  label: string
  tools: Row[]
  /** The detail of the chosen Tool. */
  children: (tool: Row) => ReactNode
}

/** A Tool that sessions get in different forms awaits review once for each of them. */
function keyOf({ native_tool_name, definition_hash = '' }: Changed): string {
  return `${definition_hash} ${native_tool_name}`
}

export function ChangedTools<Row extends Changed>({
  label,
  tools,
  children,
}: Props<Row>): ReactNode {
  const [filters, setFilters] = useFilters()
  const named = tools.filter((tool) => tool.native_tool_name === filters.tool)
  const chosen =
    named.find((tool) => tool.definition_hash === filters.definition) ?? named[0] ?? tools[0]
  const select = ({ native_tool_name: tool, definition_hash: definition }: Row): void =>
    setFilters({ tool, definition }, { replace: true })
  return (
    <div className={classes.panes}>
      <div className={classes.list}>
        <DataTable<Row>
          hideHeader
          rowHeight={tools.some((tool) => tool.in_catalog === false) ? 76 : 56}
          label={label}
          columns={COLUMNS}
          rows={tools}
          rowKey={keyOf}
          selectedKey={chosen && keyOf(chosen)}
          onSelect={select}
        />
      </div>
      <section key={chosen && keyOf(chosen)} aria-label="Change" className={classes.detail}>
        {chosen && children(chosen)}
      </section>
    </div>
  )
}
