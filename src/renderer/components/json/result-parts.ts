import {
  isJsonObject,
  type JsonObject,
  listOf,
  memberText,
  objectOf,
  parseExact,
} from '../../../mcp/json.ts'
import { MIB } from '../../../shared/limits.ts'
import { counted } from '../../../shared/text.ts'

/** One thing to show of a result. A label, where there is one, may be the server's own text. */
export type ResultPart = {
  label?: string
  /** The resource that it links to. */
  link?: string
  /** A resource's blob, in Base64. */
  blob?: { uri: string; data: string }
} & ({ kind: 'text' | 'json'; text: string } | { kind: 'image' | 'audio'; dataUrl: string })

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

/** Whom a block is meant for, and how much it matters, if the server has said. */
function notesOn(block: unknown): string[] {
  const { audience, priority } = objectOf(objectOf(block).annotations)
  const roles = ['user', 'assistant'].filter((role) => listOf(audience).includes(role))
  return [
    ...(roles.length > 0 ? [`for the ${roles.join(' and ')}`] : []),
    ...(priority === undefined ? [] : [`priority ${JSON.stringify(priority)}`]),
  ]
}

function blockPart(block: unknown): ResultPart {
  const part = barePart(block)
  const notes = notesOn(block)
  if (notes.length === 0) return part
  return { ...part, label: [part.label ?? [], notes].flat().join(' · ') }
}

function barePart(block: unknown): ResultPart {
  const { type, text, data, mimeType, resource, uri } = isJsonObject(block) ? block : {}
  if (type === 'text' && typeof text === 'string') return textPart(text)
  const isMedia = type === 'image' || type === 'audio'
  if (isMedia && typeof data === 'string' && typeof mimeType === 'string') {
    if (MEDIA_TYPES[type].test(mimeType))
      return { kind: type, dataUrl: `data:${mimeType};base64,${data}` }
  }
  const held = type === 'resource' ? contentsPart(resource) : undefined
  if (held) return held
  if (type === 'resource_link' && typeof uri === 'string')
    return { kind: 'json', text: JSON.stringify(block), label: uri, link: uri }
  return {
    kind: 'json',
    text: JSON.stringify(block),
    label: typeof type === 'string' ? type : 'Block',
  }
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))
}

function textOfBlob(base64: string): string | undefined {
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytesOf(base64))
    return /[^\P{Cc}\t\n\r]/u.test(text) ? undefined : text
  } catch {
    return undefined
  }
}

/** One entry of a resource's `contents`, which is text or a blob. */
function contentsPart(contents: unknown): ResultPart | undefined {
  const { uri, mimeType, text, blob: data } = objectOf(contents)
  const label = typeof uri === 'string' ? uri : 'Resource'
  if (typeof text === 'string') return textPart(text, label)
  if (typeof data !== 'string') return undefined
  const blob = { uri: label, data }
  const type = String(mimeType).startsWith('audio/') ? 'audio' : 'image'
  const media = blockPart({ type, mimeType, data })
  if ('dataUrl' in media) return { ...media, label, blob }
  const decoded = data.length > MIB ? undefined : textOfBlob(data)
  if (decoded !== undefined)
    return { ...textPart(decoded, `${label} · a blob, shown as text`), blob }
  const bytes = Math.floor((data.replaceAll('=', '').length * 3) / 4)
  return { kind: 'text', text: data, label: `${label} · ${counted(bytes, 'byte')} in Base64`, blob }
}

function messagePart(message: unknown): ResultPart {
  const { role, content } = objectOf(message)
  const part = blockPart(content)
  return { ...part, label: [role, part.label].filter((it) => typeof it === 'string').join(': ') }
}

function blocksOf({ content, contents, messages }: JsonObject): ResultPart[] {
  if (Array.isArray(content)) return content.map(blockPart)
  return [
    ...listOf(contents).map((resource) => blockPart({ type: 'resource', resource })),
    ...listOf(messages).map(messagePart),
  ]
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
