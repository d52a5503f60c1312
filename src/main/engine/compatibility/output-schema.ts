import { RegExpValidator } from '@eslint-community/regexpp'
import { isJsonObject } from '../../../shared/json.ts'
import { quoted } from './quoted.ts'
import type { SchemaDocument } from './schema/references.ts'
import { faultAt, validateSchema, type Fault } from './schema/validate.ts'

/** JavaScript engines refuse more groups than a pattern of this length can hold. */
const LONGEST_PATTERN = 65_000

/**
 * Why an output schema cannot be offered. Clients compile each one, the 1.x SDK's as it lists, so
 * one that does not compile would cost the Agent all of its Tools.
 */
export function outputSchemaFault(schema: unknown): Fault | undefined {
  const document = validateSchema(schema)
  return 'message' in document ? document : (patternFault(document) ?? dynamicFault(document))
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

function patternFault({ nodes }: SchemaDocument): Fault | undefined {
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
function dynamicFault({ nodes, references }: SchemaDocument): Fault | undefined {
  const dynamic = references.find(({ keyword }) => keyword === '$dynamicRef')
  if (!dynamic || !nodes.some(({ parent, schema }) => parent && '$id' in schema)) return undefined
  const message = 'Clients cannot follow a dynamic reference between embedded schemas.'
  return faultAt(dynamic.node, dynamic.keyword, message)
}
