import { isJsonObject } from '../../../../../mcp/json.ts'
import { dialectOf } from './keywords.ts'
import { quoted } from './quoted.ts'
import { circularReference, readDocument, type SchemaDocument } from './references.ts'
import { pathOf, type SchemaNode } from './walk.ts'

export interface Fault {
  path: string[]
  message: string
}

export function faultAt(node: SchemaNode, keyword: string, message: string): Fault {
  return { path: [...pathOf(node), keyword], message }
}

/** The schema, read in its dialect, or the first thing that is wrong with it. */
export function validateSchema(schema: unknown): SchemaDocument | Fault {
  if (!isJsonObject(schema)) return { path: [], message: 'The schema must be an object.' }
  const keywords = dialectOf(schema)
  if (!keywords) {
    const message = `The dialect ${quoted(schema.$schema)} is neither draft-07 nor 2020-12.`
    return { path: ['$schema'], message }
  }
  const document = readDocument(schema, keywords)
  return shapeFault(document) ?? referenceFault(document) ?? document
}

function shapeFault({ nodes, keywords }: SchemaDocument): Fault | undefined {
  for (const node of nodes) {
    for (const keyword in node.schema) {
      const shape = keywords.get(keyword)
      if (shape && !shape.fits(node.schema[keyword])) {
        return faultAt(node, keyword, `"${keyword}" must be ${shape.expected}.`)
      }
    }
  }
  return undefined
}

function referenceFault(document: SchemaDocument): Fault | undefined {
  if (document.references.length === 0) return undefined
  const broken = document.references.find(({ target }) => !target) ?? circularReference(document)
  if (!broken) return undefined
  const { node, keyword, target } = broken
  const problem = target ? 'only leads back to itself' : 'leads to no schema in this definition'
  return faultAt(node, keyword, `The reference ${quoted(node.schema[keyword])} ${problem}.`)
}
