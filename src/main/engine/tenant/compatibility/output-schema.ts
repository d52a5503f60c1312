import { RegExpValidator } from '@eslint-community/regexpp'
import { isJsonObject } from '../../../../mcp/json.ts'
import type { SchemaDocument } from './schema/references.ts'
import { faultAt, validateSchema, type SchemaFault, quoted } from './schema/validate.ts'

/** JavaScript engines refuse more groups than a pattern of this length can hold. */
const LONGEST_PATTERN = 65_000

/** Clients compile by recursion, through references too, and overflow a few hundred schemas down. */
const LONGEST_CHAIN = 150

/**
 * Why an output schema cannot be offered. Clients compile each one, the 1.x SDK's as it lists, so
 * one that does not compile would cost the Agent all of its Tools.
 */
export function outputSchemaFault(schema: unknown): SchemaFault | undefined {
  const document = validateSchema(schema)
  if ('message' in document) return document
  return patternFault(document) ?? dynamicFault(document) ?? chainFault(document)
}

/** Only the syntax is read: the pattern never reaches the regular expression engine. */
function isPattern(source: string): boolean {
  if (source.length > LONGEST_PATTERN) return false
  try {
    const validator = new RegExpValidator({ ecmaVersion: 2024 })
    validator.validatePattern(source, 0, source.length, { unicode: true })
    return true
  } catch {
    return false
  }
}

function patternFault({ nodes }: SchemaDocument): SchemaFault | undefined {
  for (const node of nodes) {
    const { pattern, patternProperties } = node.schema
    const sources = isJsonObject(patternProperties) ? Object.keys(patternProperties) : []
    if (typeof pattern === 'string') sources.push(pattern)
    const broken = sources.find((source) => !isPattern(source))
    if (broken === undefined) continue
    const message = `${quoted(broken)} is not a regular expression that JavaScript clients can read.`
    return faultAt(node, broken === pattern ? 'pattern' : 'patternProperties', message)
  }
  return undefined
}

/** Within one schema resource a dynamic reference is a plain one; across several it is not. */
function dynamicFault({ nodes, references }: SchemaDocument): SchemaFault | undefined {
  const dynamic = references.find(({ keyword }) => keyword === '$dynamicRef')
  if (!dynamic || !nodes.some(({ parent, schema }) => parent && '$id' in schema)) return undefined
  const message = 'Clients cannot follow a dynamic reference between embedded schemas.'
  return faultAt(dynamic.node, dynamic.keyword, message)
}

function chainFault({ nodes, references }: SchemaDocument): SchemaFault | undefined {
  if (nodes.length <= LONGEST_CHAIN || references.length === 0) return undefined
  const applied = nodes.filter(({ steps }) => steps[0] !== '$defs' && steps[0] !== 'definitions')
  const children = Map.groupBy(applied, ({ parent }): unknown => parent?.schema)
  const links = Map.groupBy(references, ({ node }): unknown => node.schema)
  const seen = new Set<unknown>()
  function overflows(schema: unknown, depth: number): boolean {
    if (depth > LONGEST_CHAIN) return true
    if (seen.has(schema)) return false
    seen.add(schema)
    const below = [
      ...(links.get(schema) ?? []).map(({ target }) => target),
      ...(children.get(schema) ?? []),
    ]
    return below.some((next) => overflows(next?.schema, depth + 1))
  }
  if (!overflows(nodes[0]?.schema, 1)) return undefined
  return { path: [], message: `Its references nest more than ${LONGEST_CHAIN} schemas deep.` }
}
