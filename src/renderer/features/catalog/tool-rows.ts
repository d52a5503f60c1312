import type { UseQueryResult } from '@tanstack/react-query'
import type { Input, Output } from '../../../shared/contract/index.ts'
import type { Tool } from '../../../shared/contract/tools.ts'
import { usePagedRows } from '../../app/paged-rows.ts'
import type { Rows } from '../../components/row-cursor.ts'
import { useEngine } from '../../services/engine.ts'

export type ToolDetail = Output<'tools.get'>

export function toolKey(tool: Pick<Tool, 'source_id' | 'native_tool_name'>): string {
  return `${tool.source_id}/${tool.native_tool_name}`
}

export function useToolRows(filter: Input<'tools.list'>): {
  query: UseQueryResult<Output<'tools.list'>>
  rows: Rows<Tool>
} {
  return usePagedRows('tools.list', filter, ['catalog', 'sources'], ({ tools, total }) => ({
    rows: tools,
    total,
  }))
}

export function useTool(source: string, native_tool_name: string): UseQueryResult<ToolDetail> {
  return useEngine('tools.get', { source, native_tool_name }, ['catalog', 'sources'], {
    keepPrevious: true,
  })
}
