import { IconAlertTriangle, IconMinus, IconPencil, IconPlus } from '@tabler/icons-react'
import { type ReactNode, useMemo } from 'react'
import type { ToolChange } from '../../../shared/contract/history.ts'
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

function Entry(tool: ToolChange): ReactNode {
  const { label, ...look } = KINDS[tool.kind]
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
    </div>
  )
}

const COLUMNS: Column<ToolChange>[] = [{ header: 'Tool', cell: (tool) => <Entry {...tool} /> }]

interface Props<Row> {
  label: string
  tools: Row[]
  /** The detail of the chosen Tool. */
  children: (tool: Row) => ReactNode
}

/** A Tool that sessions get in different forms awaits review once for each of them. */
function keysOf(tools: ToolChange[]): Map<ToolChange, string> {
  return new Map(
    [...Map.groupBy(tools, (tool) => tool.native_tool_name)].flatMap(([name, forms]) =>
      forms.map((tool, at) => [tool, at === 0 ? name : `${name} (${at + 1})`] as const),
    ),
  )
}

export function ChangedTools<Row extends ToolChange>({
  label,
  tools,
  children,
}: Props<Row>): ReactNode {
  const [filters, setFilters] = useFilters()
  const keys = useMemo(() => keysOf(tools), [tools])
  const keyOf = (tool: Row): string => keys.get(tool) ?? ''
  const chosen = tools.find((tool) => keyOf(tool) === filters.tool) ?? tools[0]
  return (
    <div className={classes.panes}>
      <div className={classes.list}>
        <DataTable<Row>
          hideHeader
          rowHeight={56}
          label={label}
          columns={COLUMNS}
          rows={tools}
          rowKey={keyOf}
          selectedKey={chosen && keyOf(chosen)}
          onSelect={(tool) => setFilters({ tool: keyOf(tool) }, { replace: true })}
        />
      </div>
      <section key={chosen && keyOf(chosen)} aria-label="Change" className={classes.detail}>
        {chosen && children(chosen)}
      </section>
    </div>
  )
}
