import { isJsonObject, type JsonObject, listOf } from '../../../../../mcp/json.ts'
import { EITHER_DIALECT } from '../../../tenant/compatibility/schema/keywords.ts'
import { readDocument } from '../../../tenant/compatibility/schema/references.ts'
import { propertiesOf } from '../../../tenant/compatibility/schema/walk.ts'

/** Plain schemas, free of `$ref` and unions at their top, of which a value must fit one. */
export type Alternatives = (schema: unknown) => JsonObject[]

/** Near enough to "both at once" for the way in which generators combine schemas. */
function merged(outer: JsonObject, inner: JsonObject): JsonObject {
  return {
    ...inner,
    ...outer,
    properties: { ...propertiesOf(inner), ...propertiesOf(outer) },
    required: [...listOf(inner.required), ...listOf(outer.required)],
  }
}

function sizeOf(schema: JsonObject): number {
  return 1 + Object.keys(propertiesOf(schema)).length + listOf(schema.required).length
}

/** For the subschemas of `root`. `spend` is told of the work done, and throws to end it. */
export function alternativesIn(root: JsonObject, spend: (steps: number) => void): Alternatives {
  const { references } = readDocument(root, EITHER_DIALECT)
  const targets = new Map(references.map(({ node, target }) => [node.schema, target?.schema]))
  const known = new Map<JsonObject, JsonObject[]>()

  function combined(outers: JsonObject[], inners: JsonObject[]): JsonObject[] {
    return outers.flatMap((outer) =>
      inners.map((inner) => {
        spend(sizeOf(outer) + sizeOf(inner))
        return merged(outer, inner)
      }),
    )
  }

  function alternatives(schema: unknown): JsonObject[] {
    if (!isJsonObject(schema)) return schema === false ? [] : [{}]
    let result = known.get(schema)
    if (result) return result
    result = [schema]
    // Set first, so that a schema that includes itself ends here.
    known.set(schema, result)
    const parts = [...(targets.has(schema) ? [targets.get(schema)] : []), ...listOf(schema.allOf)]
    for (const part of parts) result = combined(result, alternatives(part))
    for (const union of [schema.anyOf, schema.oneOf]) {
      if (Array.isArray(union)) result = combined(result, union.flatMap(alternatives))
    }
    known.set(schema, result)
    return result
  }

  return alternatives
}
