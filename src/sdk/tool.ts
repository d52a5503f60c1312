import { failedResult, textResult } from '../mcp/results.ts'
import { messageOf } from '../shared/errors.ts'
import { describeIssue, toolInput } from './input.ts'
import type { ToolContext, ToolHandler, ToolOptions } from './types.ts'

export interface HostedTool {
  definition: object
  /** Resolves with an MCP result, and never rejects. */
  run(input: unknown, context: ToolContext): Promise<object>
}

function resultOf(value: unknown): object {
  if (value === undefined) return { content: [] }
  if (typeof value === 'string') return textResult(value)
  try {
    // The same as text, for clients that read nothing else.
    return { ...textResult(JSON.stringify(value) ?? 'null'), structuredContent: value }
  } catch (error) {
    return failedResult(`The Tool ran, but its result is not JSON: ${messageOf(error)}`)
  }
}

export function hostedTool(
  name: string,
  options: ToolOptions,
  handler: ToolHandler<never>,
): HostedTool {
  const { title, description, annotations } = options
  const input = toolInput(name, options.input)
  return {
    definition: { name, title, description, inputSchema: input.jsonSchema, annotations },
    async run(sent, context) {
      try {
        const checked = await input.validate(sent)
        if (checked.issues) {
          return failedResult(`Invalid arguments. ${checked.issues.map(describeIssue).join('; ')}`)
        }
        // The schema that typed the handler has just accepted this value.
        return resultOf(await handler(checked.value as never, context))
      } catch (error) {
        return failedResult(messageOf(error))
      }
    },
  }
}
