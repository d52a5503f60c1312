import { Button, Text } from '@mantine/core'
import { IconServer } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent } from '../../../shared/contract/agents.ts'
import type { Source } from '../../../shared/contract/sources.ts'
import { policyOf } from '../../../shared/explanations.ts'
import { counted, formatCount } from '../../../shared/text.ts'
import { PolicyBadge, SourceState } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { Toolbar } from '../../components/page.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { useSources } from '../../services/reads.ts'
import { navigate } from '../../services/route.ts'
import { RowSwitch } from './row-switch.tsx'

const COLUMNS: Column<Source>[] = [
  { header: 'Source', cell: (source) => <Untrusted text={source.source_name} /> },
  { header: 'Policy', width: 120, cell: (source) => <PolicyBadge policy={policyOf(source)} /> },
  {
    header: 'Freshness',
    width: 180,
    cell: (source) => <SourceState source={source} />,
  },
  {
    header: 'Compatible Tools',
    width: 108,
    align: 'right',
    cell: (source) => formatCount(source.compatible_tool_count),
  },
]

export function Assignments({ agent }: { agent: Agent }): ReactNode {
  const query = useSources()
  const assign = useAction('agents.assign')
  const unassign = useAction('agents.unassign')
  const holds = ({ source_id }: Source): boolean => agent.source_ids.includes(source_id)
  const inputFor = (sources: Source[]): { agent: string; sources: string[] } => ({
    agent: agent.id,
    sources: sources.map(({ source_id }) => source_id),
  })
  const switchColumn: Column<Source> = {
    header: 'Assigned',
    width: 58,
    cell: (source) => (
      <RowSwitch
        label={source.source_name}
        on={holds(source)}
        onToggle={() => (holds(source) ? unassign : assign).mutate(inputFor([source]))}
      />
    ),
  }
  return (
    <QueryView query={query}>
      {({ sources }) => {
        const rows = sources.filter((source) => !source.deleted || holds(source))
        const unassigned = rows.filter((source) => !holds(source))
        if (rows.length === 0) return <NoSources />
        return (
          <>
            <Toolbar>
              <Text c="dimmed">
                {rows.length - unassigned.length} of {counted(rows.length, 'Source')} assigned
              </Text>
              <Button
                ml="auto"
                variant="default"
                disabled={unassigned.length === 0}
                onClick={() => assign.mutate(inputFor(unassigned))}
              >
                Assign all
              </Button>
            </Toolbar>
            <DataTable
              label="Sources"
              columns={[switchColumn, ...COLUMNS]}
              rows={rows}
              rowKey={({ source_id }) => source_id}
              onOpen={({ source_id }) => navigate(`/sources/${source_id}`)}
            />
          </>
        )
      }}
    </QueryView>
  )
}

function NoSources(): ReactNode {
  const add = (
    <Button component={Link} to="/sources/new">
      Add Connection
    </Button>
  )
  return (
    <Empty icon={IconServer} title="No Sources to assign" action={add}>
      Add a server first, then assign it here.
    </Empty>
  )
}
