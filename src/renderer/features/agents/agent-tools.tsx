import { Button, Text } from '@mantine/core'
import { IconCircleCheck, IconCircleMinus, IconTool } from '@tabler/icons-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { Agent, AgentTool } from '../../../shared/contract/agents.ts'
import { REASON } from '../../../shared/explanations.ts'
import { counted } from '../../../shared/text.ts'
import { usePagedRows } from '../../app/paged-rows.ts'
import { NeedsClientBadge, Tag, ToolStateBadge } from '../../components/badges.tsx'
import { DataTable } from '../../components/data-table.tsx'
import type { Column } from '../../components/data-table.tsx'
import { Toolbar } from '../../components/page.tsx'
import { SearchBox } from '../../components/search-box.tsx'
import { Empty, QueryView } from '../../components/states.tsx'
import { Untrusted } from '../../components/untrusted.tsx'
import { useAction } from '../../services/engine.ts'
import { navigate, routeTo, useFilters } from '../../services/route.ts'
import { toolKey } from '../catalog/tool-rows.ts'
import { useWaitsForClient } from '../catalog/tool-state.tsx'
import { useRuleColumn } from '../rules/bearing.tsx'
import { OtherSwitches } from './other-switches.tsx'
import { RowSwitch } from './row-switch.tsx'
import { useSuccessCell } from './success.tsx'

function nameOf(tool: AgentTool): string {
  return tool.model_tool_name ?? tool.native_tool_name
}

function NameCell({ tool }: { tool: AgentTool }): ReactNode {
  return (
    <>
      <Untrusted text={nameOf(tool)} mono />
      {tool.model_tool_name === null && (
        <Text span size="xs" c="dimmed">
          {' '}
          · {tool.session_only ? 'listed to a session' : 'native name'}
        </Text>
      )}
    </>
  )
}

function OfferTag({ tool }: { tool: AgentTool }): ReactNode {
  const { withheld_because: reason, state } = tool
  if (useWaitsForClient(tool) && reason === 'catalog_expired') return <NeedsClientBadge />
  if (reason === null && state === 'source_only')
    return <ToolStateBadge state={state} failing={false} />
  if (reason === null) {
    return (
      <Tag tone="green" icon={IconCircleCheck}>
        Offered
      </Tag>
    )
  }
  return (
    <Tag tone={reason === 'switched_off' ? 'gray' : 'yellow'} icon={IconCircleMinus}>
      {REASON[reason].label}
    </Tag>
  )
}

export function AgentTools({ agent }: { agent: Agent }): ReactNode {
  const [{ q }] = useFilters()
  const { query, rows } = usePagedRows(
    'agents.tools',
    { agent: agent.id, query: q },
    ['agents', 'catalog', 'sources', 'sessions'],
    ({ tools, total }) => ({ rows: tools, total }),
  )
  const successOf = useSuccessCell(agent.id)
  const ruleColumn = useRuleColumn<AgentTool>(agent.id)
  const switchTool = useAction('agents.switchTool')

  function toggle({ source_id, native_tool_name, switched_on }: AgentTool): void {
    switchTool.mutate({
      agent: agent.id,
      source: source_id,
      tool: native_tool_name,
      on: !switched_on,
    })
  }

  const columns: Column<AgentTool>[] = [
    {
      header: 'On',
      width: 34,
      cell: (tool) => (
        <RowSwitch label={nameOf(tool)} on={tool.switched_on} onToggle={() => toggle(tool)} />
      ),
    },
    { header: 'Model name', width: '3fr', cell: (tool) => <NameCell tool={tool} /> },
    { header: 'Source', cell: (tool) => <Untrusted text={tool.source_name} /> },
    { header: 'State', width: 160, cell: (tool) => <OfferTag tool={tool} /> },
    ...ruleColumn,
    {
      header: 'Success, 7 days',
      width: 168,
      align: 'right',
      hideBelow: ruleColumn.length > 0 ? 780 : 0,
      cell: successOf,
    },
  ]

  if (agent.source_ids.length === 0) {
    const assign = (
      <Button component={Link} to={`/agents/${agent.id}?tab=sources`}>
        Assign Sources
      </Button>
    )
    return (
      <Empty icon={IconTool} title="This Agent is offered nothing" action={assign}>
        It gets the Tools of the Sources that you assign to it.
      </Empty>
    )
  }
  return (
    <>
      <Toolbar>
        <SearchBox label="Search Tools" />
        <Text c="dimmed" ml="auto">
          {counted(agent.offered_tool_count, 'Tool')} offered
        </Text>
      </Toolbar>
      <QueryView query={query}>
        {() =>
          rows.length === 0 ? (
            <Empty title={q ? 'No Tool matches' : 'Its Sources have no compatible Tools'}>
              {q ? 'Try fewer words.' : 'Status shows how their last Checks went.'}
            </Empty>
          ) : (
            <DataTable
              label="Tools"
              columns={columns}
              rows={rows}
              rowKey={toolKey}
              onOpen={(tool) =>
                navigate(
                  tool.session_only
                    ? `/sources/${tool.source_id}`
                    : routeTo('/catalog', { source: tool.source_id, tool: tool.native_tool_name }),
                )
              }
            />
          )
        }
      </QueryView>
      <OtherSwitches agent={agent} switches={query.data?.other_switches ?? []} />
    </>
  )
}
