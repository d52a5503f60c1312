import type { FitFinding } from '../../../shared/contract/fit.ts'
import type { JsonObject } from '../../../shared/json.ts'
import { PROVIDERS, type Provider } from '../../../shared/providers.ts'
import type { Catalog, CatalogEntry } from '../catalog/catalog.ts'
import { readDefinition } from '../compatibility/definition.ts'
import { mapInSlices } from '../slices.ts'
import { providerFindings } from './providers.ts'
import type { TokenCounter } from './token-counter.ts'

/** What is kept of a definition. The many findings that clients adapt are made again on demand. */
export interface Measure {
  tokens: number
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

/** Measures each definition once. */
export class Meter {
  readonly #catalog: Catalog
  readonly #byHash = new Map<string, Measure>()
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
    if (this.#byHash.size > REMEMBERED) this.#byHash.clear()
    const slots = await mapInSlices(tools, (tool) => {
      const hash = this.#catalog.definitions.hash(tool.definitionId)
      return { tool, hash, measure: this.#byHash.get(hash) }
    })
    const missing = slots.filter(({ measure }) => !measure)
    // In batches, so that a few visible rows do not wait behind a whole Tenant.
    for (let at = 0; at < missing.length; at += TOOLS_PER_BATCH) {
      const batch = missing.slice(at, at + TOOLS_PER_BATCH)
      const measures = await this.#measureAnew(batch.map(({ tool }) => tool))
      for (const [index, slot] of batch.entries()) {
        slot.measure = measures[index]
        if (slot.measure) this.#byHash.set(slot.hash, slot.measure)
      }
    }
    return slots.flatMap(({ tool, measure }) => (measure ? [{ tool, ...measure }] : []))
  }

  /** The tokens of a list of our own, which never changes. */
  async tokensOf(definitions: readonly JsonObject[]): Promise<number> {
    let tokens = this.#fixed.get(definitions)
    tokens ??= (await this.#count(definitions.map(promptText))).reduce((sum, each) => sum + each)
    this.#fixed.set(definitions, tokens)
    return tokens
  }

  async #measureAnew(tools: CatalogEntry[]): Promise<Measure[]> {
    const read = await mapInSlices(tools, (tool) => {
      const definition = this.definitionOf(tool)
      return { text: promptText(definition), findings: providerFindings(definition.inputSchema) }
    })
    const counts = await this.#count(read.map(({ text }) => text))
    return read.map(({ findings }, at) => ({
      tokens: counts[at] ?? 0,
      refusals: findings.filter(({ verdict }) => verdict === 'refused'),
      objecting: PROVIDERS.filter((each) =>
        findings.some(({ providers }) => providers.includes(each)),
      ),
    }))
  }

  async #count(texts: string[]): Promise<number[]> {
    this.#counter ??= import('./token-counter.ts').then((loaded) => loaded.createTokenCounter())
    return (await this.#counter).count(texts)
  }
}
