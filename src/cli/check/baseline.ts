import { readFile } from 'node:fs/promises'
import type { ComparedCatalog } from '../../main/engine/insight/changes/diff/index.ts'
import type { Compared } from '../../main/engine/insight/changes/diff/tool-change.ts'
import { comparableJson } from '../../main/engine/insight/changes/shown-definition.ts'
import {
  type ByItemType,
  listedEntries,
  listedInstructions,
  type ListedItem,
} from '../../main/engine/tenant/catalog/items.ts'
import { readDefinition } from '../../main/engine/tenant/compatibility/definition.ts'
import type { JudgedTool } from '../../main/engine/tenant/compatibility/verdict.ts'
import { isJsonObject, parseExact, type JsonObject } from '../../mcp/json.ts'
import { messageOf } from '../../shared/errors.ts'
import { wrongUsage } from '../argv.ts'

const REMAKE = 'Make one with `toolwatch check --save FILE`.'

function byName<Entry extends { name: string }>(entries: readonly Entry[]): Entry[] {
  return entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))
}

/** Sorted and free of times, so that the file changes only when the catalog does. What was not read is left out. */
export function baselineText(tools: readonly JudgedTool[], items: ByItemType<ListedItem>): string {
  const sorted = byName(tools)
  const definitions = (list?: readonly ListedItem[]): JsonObject[] | undefined =>
    list && byName(list).map(({ json }) => readDefinition(json))
  return `${comparableJson({
    incompatible: sorted.filter(({ reasons }) => reasons.length > 0).map(({ name }) => name),
    instructions: items.instructions && (items.instructions[0]?.description ?? null),
    prompts: definitions(items.prompt),
    resourceTemplates: definitions(items.template),
    tools: sorted.map(({ name, json }) => ({ ...readDefinition(json), name })),
  })}\n`
}

export function comparedTool({ name, json, reasons }: JudgedTool): Compared {
  return { name, json, compatible: reasons.length === 0 }
}

async function readJson(file: string): Promise<unknown> {
  try {
    return parseExact(new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file)))
  } catch (error) {
    return wrongUsage(`The baseline ${file} cannot be read as JSON: ${messageOf(error)}. ${REMAKE}`)
  }
}

/** A `tools/list` result serves as a baseline too: alone, in its reply, or just its array. */
function listIn(value: unknown): JsonObject {
  if (!isJsonObject(value)) return { tools: value }
  return isJsonObject(value.result) ? value.result : value
}

/** A member that the file lacks says nothing of its type. */
function itemsIn(file: string, baseline: JsonObject): ByItemType<Compared> {
  const items: ByItemType<Compared> = {}
  const { instructions } = baseline
  if (instructions === null || typeof instructions === 'string')
    items.instructions = listedInstructions(instructions)
  else if (instructions !== undefined)
    wrongUsage(`In the baseline ${file}, "instructions" is not text. ${REMAKE}`)
  const lists = [
    ['prompt', 'prompts', 'name'],
    ['template', 'resourceTemplates', 'uriTemplate'],
  ] as const
  for (const [type, member, key] of lists) {
    const list = baseline[member]
    if (list === undefined) continue
    if (!Array.isArray(list))
      wrongUsage(`In the baseline ${file}, "${member}" is not an array. ${REMAKE}`)
    const nameless = list.findIndex((it) => !isJsonObject(it) || typeof it[key] !== 'string')
    if (nameless >= 0)
      wrongUsage(`In the baseline ${file}, ${type} ${nameless + 1} has no "${key}". ${REMAKE}`)
    items[type] = listedEntries(
      type,
      list.map((entry) => JSON.stringify(entry)),
    )
  }
  return items
}

export async function readBaseline(file: string): Promise<ComparedCatalog> {
  const baseline = listIn(await readJson(file))
  const { tools, incompatible } = baseline
  if (!Array.isArray(tools)) wrongUsage(`The baseline ${file} has no "tools" array. ${REMAKE}`)
  const refused = Array.isArray(incompatible) ? new Set<unknown>(incompatible) : undefined
  const compared = tools.map((tool: unknown, at) => {
    if (!isJsonObject(tool) || typeof tool.name !== 'string') {
      wrongUsage(`In the baseline ${file}, Tool ${at + 1} has no "name". ${REMAKE}`)
    }
    const compatible = refused && !refused.has(tool.name)
    return { name: tool.name, json: JSON.stringify(tool), compatible }
  })
  return { tool: compared, ...itemsIn(file, baseline) }
}
