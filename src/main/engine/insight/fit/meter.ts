import { setImmediate } from 'node:timers/promises'
import { LRUCache } from 'lru-cache'
import type { JsonObject } from '../../../../mcp/json.ts'
import type { FitFinding } from '../../../../shared/contract/fit.ts'
import { PROVIDERS, type Provider } from '../../../../shared/providers.ts'
import { characterCount } from '../../../../shared/text.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Catalog, CatalogEntry } from '../../tenant/catalog/catalog.ts'
import type { CatalogItem } from '../../tenant/catalog/items.ts'
import { readDefinition } from '../../tenant/compatibility/definition.ts'
import { providerFindings } from './providers.ts'
import type { TokenCounter } from './token-counter.ts'

/** What is kept of a definition. The many findings that clients adapt are made again on demand. */
interface Measure {
  tokens: number
  descriptionLength: number
  refusals: FitFinding[]
  /** The providers that object to anything at all. */
  objecting: Provider[]
}

export interface MeasuredTool extends Measure {
  tool: CatalogEntry
}

const REMEMBERED = 100_000
const TOOLS_PER_BATCH = 256

/** What a client puts before the model: not the output schema, annotations or icons. */
function promptText({ name, description, inputSchema }: JsonObject): string {
  return JSON.stringify({ name, description, input_schema: inputSchema })
}

/** Instructions count as their text, and a prompt or template as what a client shows of it. */
function itemText({ type, json, description }: CatalogItem): string {
  if (type === 'instructions') return description ?? ''
  const { name, uriTemplate, arguments: declared } = readDefinition(json)
  return JSON.stringify({ name, uriTemplate, description, arguments: declared })
}

function traitsOf({ description, inputSchema }: JsonObject): Omit<Measure, 'tokens'> {
  const findings = providerFindings(inputSchema)
  return {
    descriptionLength: typeof description === 'string' ? characterCount(description) : 0,
    refusals: findings.filter(({ verdict }) => verdict === 'refused'),
    objecting: PROVIDERS.filter((each) =>
      findings.some(({ providers }) => providers.includes(each)),
    ),
  }
}

/** Measures each definition once. */
export class Meter {
  readonly #catalog: Catalog
  readonly #byHash = new LRUCache<string, Measure>({
    maxSize: REMEMBERED,
    sizeCalculation: () => 1,
  })
  readonly #byTool = new WeakMap<CatalogEntry, MeasuredTool>()
  readonly #byItem = new WeakMap<CatalogItem, number>()
  readonly #fixed = new WeakMap<readonly JsonObject[], number>()
  #counter: Promise<TokenCounter> | undefined

  constructor(catalog: Catalog) {
    this.#catalog = catalog
  }

  definitionOf(tool: CatalogEntry): JsonObject {
    return readDefinition(this.#catalog.definitions.json(tool.definitionId))
  }

  /** In the order given. The Tools must be compatible. */
  async measure(tools: readonly CatalogEntry[]): Promise<MeasuredTool[]> {
    const unseen = tools.filter((tool) => !this.#byTool.has(tool))
    // In batches, so that a few visible rows do not wait behind a whole Tenant.
    for (let at = 0; at < unseen.length; at += TOOLS_PER_BATCH) {
      await this.#learn(unseen.slice(at, at + TOOLS_PER_BATCH))
      await setImmediate()
    }
    return tools.flatMap((tool) => this.#byTool.get(tool) ?? [])
  }

  /** In the order given. */
  async itemTokens(items: readonly CatalogItem[]): Promise<number[]> {
    const unseen = items.filter((item) => !this.#byItem.has(item))
    const counts = unseen.length > 0 ? await this.#count(await mapInSlices(unseen, itemText)) : []
    for (const [at, item] of unseen.entries()) this.#byItem.set(item, counts[at] ?? 0)
    return items.map((item) => this.#byItem.get(item) ?? 0)
  }

  /** The tokens of a list of our own, which never changes. */
  async tokensOf(definitions: readonly JsonObject[]): Promise<number> {
    let tokens = this.#fixed.get(definitions)
    tokens ??= (await this.#count(definitions.map(promptText))).reduce((sum, each) => sum + each)
    this.#fixed.set(definitions, tokens)
    return tokens
  }

  async #learn(tools: CatalogEntry[]): Promise<void> {
    const hashed = tools.map((tool) => ({
      tool,
      hash: this.#catalog.definitions.hash(tool.definitionId),
    }))
    const missing = hashed.filter(({ tool, hash }) => {
      const known = this.#byHash.get(hash)
      if (known) this.#byTool.set(tool, { tool, ...known })
      return !known
    })
    if (missing.length === 0) return
    const read = await mapInSlices(missing, ({ tool, hash }) => {
      const definition = this.definitionOf(tool)
      return { tool, hash, text: promptText(definition), traits: traitsOf(definition) }
    })
    const counts = await this.#count(read.map(({ text }) => text))
    for (const [at, { tool, hash, traits }] of read.entries()) {
      const measure = { tokens: counts[at] ?? 0, ...traits }
      this.#byHash.set(hash, measure)
      this.#byTool.set(tool, { tool, ...measure })
    }
  }

  async #count(texts: string[]): Promise<number[]> {
    this.#counter ??= import('./token-counter.ts').then((loaded) => loaded.createTokenCounter())
    return (await this.#counter).count(texts)
  }
}
