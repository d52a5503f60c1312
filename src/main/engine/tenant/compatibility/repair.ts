import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import { readDefinition } from './definition.ts'
import { TOOL_FIELDS } from './fields.ts'
import { EITHER_DIALECT } from './schema/keywords.ts'
import { dropEmpty, type Dropped, isEmptyValue } from './schema/member-rules.ts'
import { pathOf, rootNode, schemasBelow } from './schema/walk.ts'
import { READ_AS_ABSENT, type Verdict, warnsOf } from './verdict.ts'

/** Null is a value of its own under `const` and `default`, and `enum: []` allows nothing. */
function meansAbsent(keyword: string, value: unknown): boolean {
  if (!isEmptyValue(value)) return false
  const { validate, holds } = EITHER_DIALECT.get(keyword) ?? {}
  if (value === null) return validate?.(null) === false
  return Array.isArray(value) ? holds === 'named' : keyword === 'required'
}

function dropEmptyKeywords(root: unknown, member: string, dropped: Dropped): void {
  if (!isJsonObject(root)) return
  for (const node of schemasBelow(rootNode(root))) {
    for (const keyword in node.schema) {
      if (!meansAbsent(keyword, node.schema[keyword])) continue
      delete node.schema[keyword]
      dropped.add(() => [member, ...pathOf(node), keyword])
    }
  }
}

/**
 * Leaves out, in place, what is null or empty where MCP wants it left out. MCP has no Tool without
 * an input schema, so an empty one becomes the one that takes any object.
 */
export function repairDefinition(definition: JsonObject): Dropped {
  const dropped = dropEmpty(definition, TOOL_FIELDS)
  for (const member of ['inputSchema', 'outputSchema']) {
    dropEmptyKeywords(definition[member], member, dropped)
    if (!isEmptyValue(definition[member])) continue
    dropped.add(() => [member])
    if (member === 'inputSchema') definition[member] = { type: 'object' }
    else delete definition[member]
  }
  return dropped
}

/** A fresh copy of the definition as it was judged. */
export function readRepaired(json: string, verdict: Verdict): JsonObject {
  const definition = readDefinition(json)
  if (warnsOf(verdict, READ_AS_ABSENT)) repairDefinition(definition)
  return definition
}
