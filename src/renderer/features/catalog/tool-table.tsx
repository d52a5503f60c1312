import { Text } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Tool } from '../../../shared/contract/tools.ts'
import { formatCount } from '../../../shared/text.ts'
import { type Column, DataTable } from '../../components/data-table.tsx'
import type { Rows } from '../../components/row-cursor.ts'
import { Untrusted } from '../../components/untrusted.tsx'
import { playgroundRoute } from '../../services/playground-route.ts'
import { navigate } from '../../services/route.ts'
import { useServices } from '../../services/services.ts'
import { toolKey } from './tool-rows.ts'
import { StateOfTool } from './tool-state.tsx'

/** Costs are read for whole blocks of rows, so that scrolling by a row asks for nothing. */
const BLOCK = 25

function useTokens(rows: Rows<Tool>, from: number, to: number): Map<string, number | undefined> {
  const { invoke } = useServices()
  const tools = Array.from({ length: to - from }, (_, at) => rows.at(from + at))
    .filter((tool) => tool !== undefined)
    .map(({ source_id, native_tool_name }) => ({ source_id, native_tool_name }))
  // The answer carries its keys, so that the last one can stand in while the next is read.
  const { data } = useQuery({
    queryKey: ['token costs', tools],
    meta: { topics: ['catalog'] },
    placeholderData: keepPreviousData,
    async queryFn() {
      const { tokens } = await invoke('fit.tokens', { tools })
      return new Map(tools.map((tool, at) => [toolKey(tool), tokens[at]]))
    },
  })
  return data ?? new Map()
}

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
  const [from, setFrom] = useState(0)
  const [to, setTo] = useState(BLOCK * 2)
  const tokens = useTokens(rows, from, to)
  const want = (first: number, last: number): void => {
    rows.want?.(first, last)
    setFrom(first - (first % BLOCK))
    setTo(last - (last % BLOCK) + BLOCK)
  }
  const cost: Column<Tool> = {
    header: 'Est. tokens',
    width: 70,
    align: 'right',
    hideBelow: 540,
    cell: (tool) => {
      const count = tokens.get(toolKey(tool))
      return count ? formatCount(count) : ''
    },
  }
  return (
    <DataTable
      label="Tools"
      columns={[...COLUMNS, cost]}
      rows={{ ...rows, want }}
      rowKey={toolKey}
      selectedKey={selectedKey}
      onSelect={onSelect}
      onOpen={(tool) => navigate(playgroundRoute(tool))}
    />
  )
}
