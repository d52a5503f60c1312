import { isJsonObject } from '../../mcp/json.ts'
import type { Call } from '../../shared/contract/calls.ts'
import { OUTCOME, REASON } from '../../shared/explanations.ts'
import { formatDuration } from '../../shared/words/durations.ts'
import { line, lines, paint, type Text } from '../text.ts'

function blockView(block: unknown): string {
  if (!isJsonObject(block)) return JSON.stringify(block)
  if (typeof block.text === 'string') return block.text
  const about = [block.type, block.mimeType, block.uri].filter((part) => typeof part === 'string')
  return `[${about.join(' ')}; --json shows it]`
}

/** A result's content blocks; without any, its structured content. */
export function resultView(result: unknown): Text {
  const { content, structuredContent } = isJsonObject(result) ? result : {}
  if (Array.isArray(content) && content.length > 0) return content.map(blockView).join('\n')
  return JSON.stringify(structuredContent ?? result, null, 2)
}

export function outcomeView({ outcome, reason, error, duration_ms }: Call): Text {
  const { label } = OUTCOME[outcome ?? 'other']
  if (!reason) return paint('faint', `${label} in ${formatDuration(duration_ms ?? 0)}`)
  const { meaning, nextStep } = REASON[reason]
  // A Tool's own error is its result, which is already on stdout.
  const cause = reason === 'tool_error' ? meaning : (error ?? meaning)
  return lines(
    line(paint('bad', `${label} (${reason}): `), cause),
    nextStep && `Next step: ${nextStep}`,
  )
}
