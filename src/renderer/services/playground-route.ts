import { routeTo } from './route.ts'

export function playgroundRoute(
  tool: { source_id: string; native_tool_name: string },
  agent?: string,
): string {
  return routeTo('/playground', { source: tool.source_id, tool: tool.native_tool_name, agent })
}
