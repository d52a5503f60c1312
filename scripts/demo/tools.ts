import type { JsonObject } from '../../src/mcp/json.ts'

export interface DemoTool {
  name: string
  description: string
  /** Typical arguments, from which the input schema is made. The first is required. */
  args: JsonObject
  result: unknown
  medianMs: number
  /** The share of its Calls that end with `error`. */
  failing: number
  error: string
  /** Replaces parts of the input schema. */
  schema?: JsonObject
}

export function tool(
  name: string,
  description: string,
  args: JsonObject,
  result: unknown,
  traits: Partial<DemoTool> = {},
): DemoTool {
  const usual = { medianMs: 90, failing: 0.012, error: 'No record matches the request.' }
  return { name, description, args, result, ...usual, ...traits }
}

function schemaOf(example: unknown): JsonObject {
  if (Array.isArray(example)) return { type: 'array', items: schemaOf(example[0]) }
  if (typeof example !== 'object' || example === null) {
    return { type: Number.isInteger(example) ? 'integer' : typeof example }
  }
  const properties = Object.entries(example).map(([key, value]) => [key, schemaOf(value)])
  const required = Object.keys(example).slice(0, 1)
  return { type: 'object', properties: Object.fromEntries(properties), required }
}

export function definitionOf({ name, description, args, schema }: DemoTool): JsonObject {
  const readOnly = /^(get|list|search|describe|read|count|run_query)/.test(name)
  return {
    name,
    description,
    inputSchema: { ...schemaOf(args), ...schema },
    ...(readOnly && { annotations: { readOnlyHint: true } }),
  }
}

export function textResult(value: unknown): JsonObject {
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  return { content: [{ type: 'text', text }] }
}

const VERBS = 'get list search count create update export archive assign delete'.split(' ')
const NOUNS = `order shipment supplier contract asset budget campaign device expense forecast lead
  licence location meeting payout policy quote release review survey`.split(/\s+/)

/** Any number of plain Tools with distinct names. One in ten has a name that other Sources share. */
export function fillerTools(area: string, count: number): DemoTool[] {
  return Array.from({ length: count }, (_, at) => {
    const verb = VERBS[at % VERBS.length] ?? ''
    const nounAt = Math.floor(at / VERBS.length)
    const noun = NOUNS[nounAt % NOUNS.length] ?? ''
    const round = Math.floor(nounAt / NOUNS.length)
    const name = [verb, at % 10 === 3 ? '' : area, noun, round === 0 ? '' : `v${round + 1}`]
    return tool(
      name.filter(Boolean).join('_'),
      `${verb.charAt(0).toUpperCase()}${verb.slice(1)} ${noun} records in ${area.replace('_', ' ')}.`,
      { [`${noun}_id`]: `${noun.slice(0, 3)}_${1000 + at}`, include_archived: false },
      { ok: true },
      { medianMs: 20 + ((at * 37) % 400) },
    )
  })
}
