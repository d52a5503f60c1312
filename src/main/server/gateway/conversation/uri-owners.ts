import { LRUCache } from 'lru-cache'
import { type JsonObject, listOf, objectOf } from '../../../../mcp/json.ts'
import { MIB } from '../../../../shared/limits.ts'
import type { SourceRecord } from '../../../engine/tenant/sources/source.ts'

const LINKED_CHARACTERS = 4 * MIB
const EXPRESSION = /\{[^{}]*\}/

/**
 * Whether a URI has a template's fixed parts, in order. It says yes a little more often than
 * RFC 6570 would, and takes one pass whatever a server has written.
 */
export function fitsTemplate(uri: string, template: string): boolean {
  const [first = '', ...rest] = template.split(EXPRESSION)
  const last = rest.pop()
  if (last === undefined || !uri.startsWith(first)) return uri === template
  let at = first.length
  for (const part of rest) {
    const found = uri.indexOf(part, at)
    if (found === -1) return false
    at = found + part.length
  }
  return uri.length - last.length >= at && uri.endsWith(last)
}

/** Only an expression with an operator, or an exploded one, expands to text with a slash in it. */
const SPANS_SLASHES = /\{[+#/;?&]|\*\}/

function slashesIn(text: string): number {
  return text.split('/').length
}

/**
 * The templates by which a server may answer a URI, as it is written or as the official SDKs
 * normalise it. One whose `{name}` would have to hold a slash counts only if no other fits.
 */
export function templatesLeadingTo<Template extends { nativeName: string }>(
  uri: string,
  templates: readonly Template[],
): Template[] {
  return [...new Set([uri, URL.parse(uri)?.href ?? uri])].flatMap((spelling) => {
    const slashes = slashesIn(spelling)
    const fitting = templates.filter(({ nativeName }) => fitsTemplate(spelling, nativeName))
    const closely = fitting.filter(
      ({ nativeName }) => SPANS_SLASHES.test(nativeName) || slashesIn(nativeName) === slashes,
    )
    return closely.length > 0 ? closely : fitting
  })
}

/** Which Sources have listed or linked each URI to one Agent at the combined endpoint. */
export class UriOwners {
  /** By the Source's id. */
  readonly #listed = new Map<string, Set<string>>()
  readonly #linked = new LRUCache<string, true>({
    maxSize: LINKED_CHARACTERS,
    sizeCalculation: (_, key) => key.length,
  })

  noteListed(source: SourceRecord, uris: readonly string[]): void {
    this.#listed.set(source.id, new Set(uris))
  }

  hasListed({ id }: SourceRecord): boolean {
    return this.#listed.has(id)
  }

  /** From the result of a Call, a prompt or a read. */
  noteLinks(source: SourceRecord, { content, messages, contents }: JsonObject): void {
    const blocks = messages
      ? listOf(messages).map((it) => objectOf(it).content)
      : listOf(content ?? contents)
    for (const block of blocks) {
      const { uri: linked, resource } = objectOf(block)
      const uri = resource ? objectOf(resource).uri : linked
      if (typeof uri === 'string') this.#linked.set(`${source.id} ${uri}`, true)
    }
  }

  claims(source: SourceRecord, uri: string): boolean {
    return this.#listed.get(source.id)?.has(uri) === true || this.#linked.has(`${source.id} ${uri}`)
  }
}
