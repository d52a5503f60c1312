import { isJsonObject } from '../../../../../mcp/json.ts'
import { shortened } from '../../../../../shared/text.ts'
import { dialectOf, type Keyword, numberOf } from './keywords.ts'
import { circularReference, readDocument, type SchemaDocument } from './references.ts'
import { pathOf, type SchemaNode } from './walk.ts'

export interface SchemaFault {
  path: string[]
  message: string
}

export function faultAt(node: SchemaNode, keyword: string, message: string): SchemaFault {
  return { path: [...pathOf(node), keyword], message }
}

/** The schema, read in its dialect, or the first thing that is wrong with it. */
export function validateSchema(schema: unknown): SchemaDocument | SchemaFault {
  if (!isJsonObject(schema)) return { path: [], message: 'The schema must be an object.' }
  const keywords = dialectOf(schema)
  if (!keywords) {
    const message = `The dialect ${quoted(schema.$schema)} is neither draft-07 nor 2020-12.`
    return { path: ['$schema'], message }
  }
  const document = readDocument(schema, keywords)
  return shapeFault(document) ?? referenceFault(document) ?? document
}

/** To a validator, a number whose digits were kept would be an object. */
function withPlainNumbers(value: unknown, holdsSchemas: boolean): unknown {
  if (typeof value !== 'object' || value === null) return value
  if (JSON.isRawJSON(value)) return numberOf(value)
  const holdsNumber = holdsSchemas && Object.values(value).some((it) => JSON.isRawJSON(it))
  return holdsNumber ? JSON.parse(JSON.stringify(value)) : value
}

function problemWith(name: string, value: unknown, keyword: Keyword = {}): string | undefined {
  const { validate, holds } = keyword
  if (!validate || validate(withPlainNumbers(value, holds !== undefined))) return undefined
  if (name === 'items' && Array.isArray(value) && validate.errors?.length === 1) {
    return '"items" must be one schema in JSON Schema 2020-12 (a tuple is prefixItems).'
  }
  // Where the meta-schema has alternatives, the one that got furthest says most.
  const errors = validate.errors?.filter((error) => error.keyword !== 'anyOf') ?? []
  const error =
    errors.find((it) => it.keyword !== 'enum' && it.keyword !== 'type') ??
    errors.find((it) => it.instancePath) ??
    errors[0]
  const allowed: unknown = error?.params.allowedValues
  const rule = Array.isArray(allowed) ? `must be one of ${allowed.join(', ')}` : error?.message
  return `${quoted(name + (error?.instancePath ?? ''))} ${rule?.replace('object,boolean', 'a schema')}.`
}

function shapeFault({ nodes, keywords }: SchemaDocument): SchemaFault | undefined {
  for (const node of nodes) {
    for (const keyword in node.schema) {
      const problem = problemWith(keyword, node.schema[keyword], keywords.get(keyword))
      if (problem) return faultAt(node, keyword, problem)
    }
  }
  return undefined
}

function referenceFault(document: SchemaDocument): SchemaFault | undefined {
  if (document.references.length === 0) return undefined
  const broken = document.references.find(({ target }) => !target) ?? circularReference(document)
  if (!broken) return undefined
  const { node, keyword, target } = broken
  const problem = target ? 'only leads back to itself' : 'leads to no schema in this definition'
  return faultAt(node, keyword, `The reference ${quoted(node.schema[keyword])} ${problem}.`)
}

/** A server's value inside one of our sentences: short, and with control characters escaped. */
export function quoted(value: unknown): string {
  return typeof value === 'string'
    ? JSON.stringify(shortened(value, 80))
    : shortened(JSON.stringify(value ?? null), 80)
}
