import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { playgroundRoute } from '../../services/playground-route.ts'
import { navigate } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'
import { useRuleColumn } from '../rules/bearing.tsx'
import { useTokenColumn } from './token-column.ts'
import { toolKey } from './tool-rows.ts'
import { StateOfTool } from './tool-state.tsx'

const COLUMNS: Column<Tool>[] = [
  {
    header: 'Native name',
    width: '3fr',
    cell: (tool) => <Untrusted mono text={tool.native_tool_name} />,
  },
  {
    header: 'Model name',
    width: '4.6fr',
    hideBelow: 680,
    cell: ({ model_tool_name, name_note }) => (
      <Text span inherit c="dimmed" title={name_note ?? undefined}>
        {model_tool_name === null ? 'None' : <Untrusted mono text={model_tool_name} />}
        {name_note && (
          <Text span size="xs">
            {' '}
            · qualified
          </Text>
        )}
      </Text>
    ),
  },
  { header: 'Source', width: '2.4fr', cell: (tool) => <Untrusted text={tool.source_name} /> },
  {
    header: 'State',
    width: 160,
    hideBelow: 440,
    cell: (tool) => <StateOfTool tool={tool} />,
  },
]

interface ToolTableProps {
  rows: Rows<Tool>
  selectedKey: string | undefined
  onSelect: (tool: Tool) => void
}

export function ToolTable({ rows, selectedKey, onSelect }: ToolTableProps): ReactNode {
  const { invoke } = useServices()
  const ruleColumn = useRuleColumn<Tool>().map((column) => ({ ...column, hideBelow: 820 }))
  const cost = useTokenColumn(rows, toolKey, (shown) => {
    const tools = shown.map(({ source_id, native_tool_name }) => ({ source_id, native_tool_name }))
    return invoke('fit.tokens', { tools })
  })
  return (
    <DataTable
      label="Tools"
      columns={[...COLUMNS, ...ruleColumn, cost.column]}
      rows={cost.rows}
      rowKey={toolKey}
      selectedKey={selectedKey}
      onSelect={onSelect}
      onOpen={(tool) => navigate(playgroundRoute(tool))}
    />
  )
}
