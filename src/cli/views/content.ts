import { isUtf8 } from 'node:buffer'
import { isJsonObject, type JsonObject, listOf, objectOf } from '../../mcp/json.ts'
import { counted } from '../../shared/text.ts'
import { lines, paint, type Text } from '../text.ts'

export function base64Of({ blob, data }: JsonObject): string | undefined {
  return [blob, data].find((value) => typeof value === 'string')
}

function words(...parts: unknown[]): string {
  return parts.filter((part) => typeof part === 'string').join(' ')
}

/** Bytes are shown only if they are said to be text, and are. */
function partView(part: JsonObject): string {
  const { type, text, mimeType, uri } = part
  if (typeof text === 'string') return text
  const base64 = base64Of(part)
  if (base64 === undefined) {
    const rest = type === 'resource_link' ? '' : '; --json shows it'
    return `[${words(type, mimeType, uri)}${rest}]`
  }
  const bytes = Buffer.from(base64, 'base64')
  if (words(mimeType).startsWith('text/') && isUtf8(bytes)) return bytes.toString()
  const about = words(type ?? 'data', mimeType, uri)
  return `[${about}, ${counted(bytes.length, 'byte')}; --out FILE saves it]`
}

function blockView(block: unknown): string {
  if (!isJsonObject(block)) return JSON.stringify(block) ?? ''
  return partView(block.type === 'resource' ? objectOf(block.resource) : block)
}

/** A result's content blocks; without any, its structured content. */
export function resultView(result: unknown): Text {
  const { content, structuredContent } = objectOf(result)
  if (Array.isArray(content) && content.length > 0) return content.map(blockView).join('\n')
  return JSON.stringify(structuredContent ?? result, null, 2)
}

function headed(parts: [heading: string, body: string][]): Text {
  const shown = parts.flatMap(([heading, body]) => ['', paint('faint', heading), body])
  return lines(...shown.slice(1))
}

export function promptView(result: unknown): Text {
  const messages = listOf(objectOf(result).messages).map(objectOf)
  if (messages.length === 0) return JSON.stringify(result, null, 2)
  return headed(messages.map(({ role, content }) => [`${words(role)}:`, blockView(content)]))
}

/** One part is shown bare, so that it can be piped. */
export function resourceView(result: unknown): Text {
  const parts = listOf(objectOf(result).contents).map(objectOf)
  const [first] = parts
  if (!first) return JSON.stringify(result, null, 2)
  if (parts.length === 1) return partView(first).replace(/\r?\n$/, '')
  return headed(parts.map((part) => [words(part.uri), partView(part)]))
}
