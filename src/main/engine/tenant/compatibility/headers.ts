import { HEADER_KEYWORD, type HeaderParameter, HEADER_NAME } from '../../../../mcp/headers.ts'
import type { JsonObject } from '../../../../mcp/json.ts'
import { faultAt, quoted, type SchemaFault } from './schema/validate.ts'
import { pathOf, rootNode, schemasBelow, type SchemaNode } from './schema/walk.ts'

const HEADER_TYPES = new Set<unknown>(['string', 'integer', 'boolean'])

export function headerDeclarations(inputSchema: JsonObject): SchemaNode[] {
  return schemasBelow(rootNode(inputSchema)).filter(({ schema }) => HEADER_KEYWORD in schema)
}

/** The declarations that keep the rules of MCP 2026-07-28, and what is wrong with the others. */
export function readHeaders(declarations: SchemaNode[]): {
  parameters: HeaderParameter[]
  faults: SchemaFault[]
} {
  const parameters = new Map<string, HeaderParameter>()
  const faults: SchemaFault[] = []
  for (const node of declarations) {
    const header = node.schema[HEADER_KEYWORD]
    const refuse = (message: string): number => faults.push(faultAt(node, HEADER_KEYWORD, message))
    if (typeof header !== 'string' || !HEADER_NAME.test(header)) {
      refuse(`${quoted(header)} cannot be the name of an HTTP header.`)
    } else if (!node.parent || !isReachedByProperties(node)) {
      refuse('A header can only be declared on an argument reached through "properties" alone.')
    } else if (!HEADER_TYPES.has(node.schema.type)) {
      refuse('A header can only be declared on a string, integer or boolean argument.')
    } else if (parameters.has(header.toLowerCase())) {
      refuse(`The header ${quoted(header)} is declared twice.`)
    } else {
      const path = pathOf(node).filter((_, index) => index % 2 === 1)
      parameters.set(header.toLowerCase(), { header, path })
    }
  }
  return { parameters: [...parameters.values()], faults }
}

function isReachedByProperties({ parent, steps }: SchemaNode): boolean {
  return !parent || (steps[0] === 'properties' && isReachedByProperties(parent))
}
