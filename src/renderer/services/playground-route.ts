import { routeTo } from './route.ts'

export function playgroundRoute(
  tool: { source_id: string; native_tool_name: string },
  agent?: string,
): string {
  return routeTo('/playground', { source: tool.source_id, tool: tool.native_tool_name, agent })
}

/** One thing to try on a Source. */
export type PlaygroundStep = {
  source: string
  /** JSON text, which replaces what is typed there. */
  args?: string
} & ({ tool: string } | { prompt: string } | { uri: string })

/** Opens a step ready to run, and runs nothing. */
export function playgroundStepRoute(step: PlaygroundStep): string {
  return routeTo('/playground', step)
}
