import {
  isJsonObject,
  type JsonObject,
  listOf,
  memberText,
  objectOf,
  parseExact,
} from '../../../mcp/json.ts'
import { MIB } from '../../../shared/limits.ts'

/** One thing to show of a result. A label, where there is one, may be the server's own text. */
export type ResultPart = { label?: string } & (
  | { kind: 'text' | 'json'; text: string }
  | { kind: 'image' | 'audio'; dataUrl: string }
)

const MEDIA_TYPES = {
  image: /^image\/(?:png|jpeg|gif|webp|avif|svg\+xml)$/,
  audio: /^audio\/(?:wav|x-wav|mpeg|mp3|mp4|aac|ogg|flac|webm)$/,
}

function parsed(text: string): unknown {
  try {
    return parseExact(text)
  } catch {
    return undefined
  }
}

function textPart(text: string, label?: string): ResultPart {
  // Parsing megabytes only to choose a layout would cost several frames.
  const isJson =
    text.length > MIB ? /^[[{\s]+"/.test(text) : /^\s*[[{]/.test(text) && parsed(text) !== undefined
  return { kind: isJson ? 'json' : 'text', text, label }
}

function blockPart(block: unknown): ResultPart {
  const { type, text, data, mimeType, resource } = isJsonObject(block) ? block : {}
  if (type === 'text' && typeof text === 'string') return textPart(text)
  const isMedia = type === 'image' || type === 'audio'
  if (isMedia && typeof data === 'string' && typeof mimeType === 'string') {
    if (MEDIA_TYPES[type].test(mimeType))
      return { kind: type, dataUrl: `data:${mimeType};base64,${data}` }
  }
  if (type === 'resource' && isJsonObject(resource) && typeof resource.text === 'string') {
    return textPart(resource.text, typeof resource.uri === 'string' ? resource.uri : 'Resource')
  }
  return {
    kind: 'json',
    text: JSON.stringify(block),
    label: typeof type === 'string' ? type : 'Block',
  }
}

/** One entry of a resource's `contents`, which is text or a blob. */
function contentsPart(contents: unknown): ResultPart {
  const { uri, mimeType, blob: data } = objectOf(contents)
  const type = String(mimeType).split('/')[0]
  const media = blockPart({ type, mimeType, data })
  if ('dataUrl' in media) return { ...media, label: String(uri) }
  return blockPart({ type: 'resource', resource: contents })
}

function messagePart(message: unknown): ResultPart {
  const { role, content } = objectOf(message)
  const part = blockPart(content)
  return { ...part, label: [role, part.label].filter((it) => typeof it === 'string').join(': ') }
}

function blocksOf({ content, contents, messages }: JsonObject): ResultPart[] {
  if (Array.isArray(content)) return content.map(blockPart)
  return [...listOf(contents).map(contentsPart), ...listOf(messages).map(messagePart)]
}

/** What the result of a Call or a read holds; the text itself when it is cut or is no such result. */
export function resultParts(json: string): ResultPart[] {
  const result = parsed(json)
  if (!isJsonObject(result)) return [{ kind: 'json', text: json }]
  const blocks = blocksOf(result)
  const structured = memberText(json, 'structuredContent')
  if (structured === undefined) return blocks.length > 0 ? blocks : [{ kind: 'json', text: json }]
  // Servers are told to repeat a structured result as text; once is enough to read.
  const compact = JSON.stringify(result.structuredContent)
  const others = blocks.filter(
    (part) => part.kind !== 'json' || JSON.stringify(parsed(part.text)) !== compact,
  )
  return [...others, { kind: 'json', text: structured, label: 'Structured content' }]
}
