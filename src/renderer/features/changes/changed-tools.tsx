import { IconAlertTriangle, IconMinus, IconPencil, IconPlus } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { TYPE_WORDS } from '../../../shared/catalog-items.ts'
import type { Awaiting, Change } from '../../../shared/contract/history.ts'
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

type Changed = Change & Partial<Awaiting>

export function ChangeName({ type, name }: Change): ReactNode {
  if (type === 'tool') return <Untrusted mono text={name} />
  return (
    <span>
      {TYPE_WORDS[type].label} {type !== 'instructions' && <Untrusted mono text={name} />}
    </span>
  )
}

function Entry(tool: Changed): ReactNode {
  const { label, ...look } = KINDS[tool.kind]
  const { in_catalog, listed_to = [] } = tool
  return (
    <div className={classes.entry}>
      <ChangeName {...tool} />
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

const COLUMNS: Column<Changed>[] = [{ header: 'Change', cell: (tool) => <Entry {...tool} /> }]

interface Props<Row> {
  label: string
  tools: Row[]
  /** The detail of the chosen change. */
  children: (tool: Row) => ReactNode
}

/** What sessions get in different forms awaits review once for each of them. */
function keyOf({ type, name, definition_hash = '' }: Changed): string {
  return `${definition_hash} ${type} ${name}`
}

export function ChangedTools<Row extends Changed>({
  label,
  tools,
  children,
}: Props<Row>): ReactNode {
  const [filters, setFilters] = useFilters()
  const named = tools.filter(
    (tool) => tool.name === filters.tool && tool.type === (filters.type ?? 'tool'),
  )
  const chosen =
    named.find((tool) => tool.definition_hash === filters.definition) ?? named[0] ?? tools[0]
  const select = ({ type, name: tool, definition_hash: definition }: Row): void =>
    setFilters({ type: type === 'tool' ? null : type, tool, definition }, { replace: true })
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
