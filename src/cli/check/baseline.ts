import { readFile } from 'node:fs/promises'
import type { ComparedTool } from '../../main/engine/insight/changes/diff/tool-change.ts'
import { comparableJson } from '../../main/engine/insight/changes/shown-definition.ts'
import { readDefinition } from '../../main/engine/tenant/compatibility/definition.ts'
import type { JudgedTool } from '../../main/engine/tenant/compatibility/verdict.ts'
import { isJsonObject, parseExact, type JsonObject } from '../../mcp/json.ts'
import { messageOf } from '../../shared/errors.ts'
import { wrongUsage } from '../argv.ts'

const REMAKE = 'Make one with `toolwatch check --save FILE`.'

/** Sorted and free of times, so that the file changes only when the catalog does. */
export function baselineText(tools: readonly JudgedTool[]): string {
  const sorted = tools.toSorted((a, b) => (a.name < b.name ? -1 : 1))
  return `${comparableJson({
    incompatible: sorted.filter(({ reasons }) => reasons.length > 0).map(({ name }) => name),
    tools: sorted.map(({ name, json }) => ({ ...readDefinition(json), name })),
  })}\n`
}

export function comparedTool({ name, json, reasons }: JudgedTool): ComparedTool {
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

export async function readBaseline(file: string): Promise<ComparedTool[]> {
  const { tools, incompatible } = listIn(await readJson(file))
  if (!Array.isArray(tools)) wrongUsage(`The baseline ${file} has no "tools" array. ${REMAKE}`)
  const refused = Array.isArray(incompatible) ? new Set<unknown>(incompatible) : undefined
  return tools.map((tool: unknown, at) => {
    if (!isJsonObject(tool) || typeof tool.name !== 'string') {
      wrongUsage(`In the baseline ${file}, Tool ${at + 1} has no "name". ${REMAKE}`)
    }
    const compatible = refused && !refused.has(tool.name)
    return { name: tool.name, json: JSON.stringify(tool), compatible }
  })
}
