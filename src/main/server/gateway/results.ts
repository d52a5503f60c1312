import { isJsonObject, type JsonObject, parseExact } from '../../../mcp/json.ts'
import { VERSION } from '../../../shared/version.ts'
import type { ToolResult } from '../../engine/live/calls/classify.ts'
import { type Era, PROTOCOL_META } from './direct.ts'

export const SERVER_INFO = { name: 'toolwatch', title: 'Toolwatch', version: VERSION }

const SERVER_KEY = `${PROTOCOL_META}serverInfo`

/** What a result of 2026-07-28 starts with. */
export const MODERN_MEMBERS = `"resultType":"complete","_meta":${JSON.stringify({ [SERVER_KEY]: SERVER_INFO })},`

/** Members that clients take as absent, but refuse as null. */
const OPTIONAL = ['isError', 'resultType', '_meta']

interface OutputTraits {
  hasOutputSchema: boolean
  wrapsStructuredContent: boolean
}

export function textResult(text: string, isError: boolean, era: Era): string {
  const members = JSON.stringify({ content: [{ type: 'text', text }], ...(isError && { isError }) })
  return era === 'modern' ? `{${MODERN_MEMBERS}${members.slice(1)}` : members
}

/**
 * Old clients take only an object as structured content, and hold even an error's to the output
 * schema, which would hide the server's own text behind a validation error.
 */
function forOldClients(value: JsonObject, traits: OutputTraits): 'as_is' | 'wrap' | 'drop' {
  const { structuredContent: structured, isError } = value
  if (structured === undefined) return 'as_is'
  if (isError === true && traits.hasOutputSchema) return 'drop'
  return traits.wrapsStructuredContent || !isJsonObject(structured) ? 'wrap' : 'as_is'
}

/** A server's result for an Agent: its very text, unless the Agent's era could not read that. */
export function relayedResult({ value, json }: ToolResult, era: Era, traits: OutputTraits): string {
  const change = era === 'legacy' ? forOldClients(value, traits) : 'as_is'
  let members = json
  if (change !== 'as_is' || !value.content || OPTIONAL.some((key) => value[key] === null)) {
    const {
      structuredContent: structured,
      content: given,
      ...rest
    } = parseExact(json) as JsonObject
    const content = Array.isArray(given) ? (given as unknown[]) : []
    const hasText = content.some((block) => isJsonObject(block) && block.type === 'text')
    if (change !== 'as_is' && !hasText)
      content.push({ type: 'text', text: JSON.stringify(structured) })
    const structuredContent = { as_is: structured, wrap: { result: structured }, drop: undefined }[
      change
    ]
    for (const key of OPTIONAL) rest[key] ??= undefined
    members = JSON.stringify({ content, structuredContent, ...rest })
  }
  if (era === 'legacy' || value.resultType) return members
  const added = value._meta ? '"resultType":"complete",' : MODERN_MEMBERS
  return `{${added}${members.slice(1)}`
}
