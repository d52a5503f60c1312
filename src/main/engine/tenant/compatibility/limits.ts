import type { JsonObject } from '../../../../mcp/json.ts'
import { LIMITS } from '../../../../shared/limits.ts'
import { characterCount, counted, formatCount } from '../../../../shared/text.ts'
import type { SchemaFault } from './schema/validate.ts'

function over(
  path: string[],
  what: string,
  size: number,
  unit: string,
  limit: number,
): SchemaFault {
  const message = `${what} has ${counted(size, unit)}; the limit is ${formatCount(limit)}.`
  return { path, message }
}

function textOver(definition: JsonObject, key: string, limit: number): SchemaFault | undefined {
  const text = definition[key]
  if (typeof text !== 'string' || text.length <= limit) return undefined
  const size = characterCount(text)
  return size > limit ? over([key], `The ${key}`, size, 'character', limit) : undefined
}

export function descriptionOverLimit(definition: JsonObject): SchemaFault | undefined {
  return textOver(definition, 'description', LIMITS.toolDescriptionCharacters)
}

/** The first limit of one Tool that is exceeded, other than the description's. */
export function toolOverLimit(definition: JsonObject, json: string): SchemaFault | undefined {
  const bytes = Buffer.byteLength(json)
  if (bytes > LIMITS.toolBytes) return over([], 'The definition', bytes, 'byte', LIMITS.toolBytes)
  return textOver(definition, 'name', LIMITS.toolNameCharacters) ?? schemasOverLimit(definition)
}

function schemasOverLimit(definition: JsonObject): SchemaFault | undefined {
  let total = 0
  for (const key of ['inputSchema', 'outputSchema']) {
    if (!(key in definition)) continue
    const { levels, nodes } = measure(definition[key])
    total += nodes
    if (levels > LIMITS.schemaLevels) {
      return over([key], 'The schema', levels, 'level', LIMITS.schemaLevels)
    }
  }
  return total > LIMITS.schemaNodes
    ? over([], 'The pair of input and output schemas', total, 'JSON node', LIMITS.schemaNodes)
    : undefined
}

function isContainer(value: unknown): value is object {
  return typeof value === 'object' && value !== null && !JSON.isRawJSON(value)
}

/** Level by level, so that no depth can overflow the stack. Each object or array opens a level. */
function measure(root: unknown): { levels: number; nodes: number } {
  let levels = 0
  let nodes = 1
  for (let level = isContainer(root) ? [root] : []; level.length > 0; levels++) {
    const below: object[] = []
    for (const container of level) {
      for (const value of Object.values(container)) {
        nodes++
        if (isContainer(value)) below.push(value)
      }
    }
    level = below
  }
  return { levels, nodes }
}
