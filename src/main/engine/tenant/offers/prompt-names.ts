import { CONTRACTS } from '../../../../shared/limits.ts'
import type { ListedTool } from '../../upstream/types.ts'
import { readDefinition } from '../compatibility/definition.ts'
import { PROMPT_FIELDS } from '../compatibility/fields.ts'
import { dropEmpty, faultIn } from '../compatibility/schema/member-rules.ts'
import { assignModelNames } from '../naming/index.ts'
import type { SourceRecord } from '../sources/source.ts'
import type { Sources } from '../sources/sources.ts'

export interface NamedPrompt {
  source: SourceRecord
  nativeName: string
  /** Its definition, still with its native name. */
  json: string
}

export interface PromptNames {
  /** In the order of the Sources' names, then in each server's own. */
  byName: ReadonlyMap<string, NamedPrompt>
}

interface Surfaces {
  surfaceOf(source: SourceRecord): { prompts: readonly ListedTool[] } | undefined
}

const LATEST = new WeakMap<Surfaces, { inputs: unknown[]; names: PromptNames }>()

/** One of each name, and none that would make a client reject the whole list. */
function listable(source: SourceRecord, listed: readonly ListedTool[]): NamedPrompt[] {
  const prompts = new Map<string, NamedPrompt>()
  for (const { name: nativeName, json } of listed) {
    if (nativeName === undefined || prompts.has(nativeName)) continue
    const prompt = readDefinition(json)
    const isRepaired = dropEmpty(prompt, PROMPT_FIELDS).count > 0
    if (faultIn(prompt, PROMPT_FIELDS)) continue
    prompts.set(nativeName, {
      source,
      nativeName,
      json: isRepaired ? JSON.stringify(prompt) : json,
    })
  }
  return [...prompts.values()]
}

/**
 * The names of all retained prompts at the combined endpoint, by the rule for model names. The same
 * object is given until a Source's name or prompts change.
 */
export function promptNames(catalog: Surfaces, sources: Pick<Sources, 'all'>): PromptNames {
  const lists = sources.all().flatMap((source) => {
    const relayed = CONTRACTS[source.options.contract].relaysAll
    const listed = relayed ? catalog.surfaceOf(source)?.prompts : undefined
    return listed?.length ? [{ source, listed }] : []
  })
  const inputs = lists.flatMap(({ source, listed }) => [source, source.name, listed])
  const latest = LATEST.get(catalog)
  if (
    latest?.inputs.length === inputs.length &&
    inputs.every((it, at) => it === latest.inputs[at])
  ) {
    return latest.names
  }

  const prompts = lists.flatMap(({ source, listed }) => listable(source, listed))
  const assigned = assignModelNames(
    prompts.map(({ source: { kind, id, name }, nativeName }) => ({
      kind,
      sourceId: id,
      sourceName: name,
      nativeName,
    })),
  )
  const names = { byName: new Map(prompts.map((prompt, at) => [assigned[at]?.name ?? '', prompt])) }
  LATEST.set(catalog, { inputs, names })
  return names
}
