import { ERAS, type Era } from '../../../../mcp/eras.ts'
import { HEADER_KEYWORD, type HeaderParameter } from '../../../../mcp/headers.ts'
import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import { readDefinition } from './definition.ts'
import { headerDeclarations, readHeaders } from './headers.ts'
import { makePortable, spellOutBooleans } from './portable.ts'
import type { Verdict } from './verdict.ts'

export const BROKEN_OUTPUT_SCHEMA = 'invalid_output_schema'

/** A compatible Tool as Agents get it: the JSON text of an object that lacks only `name`. */
export function offeredDefinition(definitionJson: string, verdict: Verdict, era: Era): string {
  const { name: _name, execution: _execution, ...offered } = readDefinition(definitionJson)
  const { inputSchema } = offered
  if (isJsonObject(inputSchema)) {
    spellOutBooleans(inputSchema)
    const declarations = mentions(definitionJson, HEADER_KEYWORD)
      ? headerDeclarations(inputSchema)
      : []
    for (const { schema } of declarations) delete schema[HEADER_KEYWORD]
  }
  const output = soundOutputSchema(offered, verdict)
  offered.outputSchema = output && offeredOutputSchema(output, era)
  return JSON.stringify(offered)
}

/** Whether a legacy Agent expects this Tool's structured content as `{ result: … }`. */
export function wrapsStructuredContent(definitionJson: string, verdict: Verdict): boolean {
  if (!mentions(definitionJson, 'outputSchema')) return false
  const output = soundOutputSchema(readDefinition(definitionJson), verdict)
  return output !== undefined && output.type !== 'object'
}

export function headerParameters(definitionJson: string): HeaderParameter[] {
  if (!mentions(definitionJson, HEADER_KEYWORD)) return []
  const { inputSchema } = readDefinition(definitionJson)
  return isJsonObject(inputSchema) ? readHeaders(headerDeclarations(inputSchema)).parameters : []
}

/** False only when the text cannot hold that key, which saves parsing or walking it. */
export function mentions(json: string, key: string): boolean {
  return json.includes(key) || json.includes('\\u00')
}

function soundOutputSchema({ outputSchema }: JsonObject, verdict: Verdict): JsonObject | undefined {
  const broken = verdict.warnings.some(({ code }) => code === BROKEN_OUTPUT_SCHEMA)
  return !broken && isJsonObject(outputSchema) ? outputSchema : undefined
}

/** Before 2026-07-28 an output schema had to describe an object. */
function offeredOutputSchema(schema: JsonObject, era: Era): JsonObject {
  const wraps = ERAS[era].onlyObjectOutput && schema.type !== 'object'
  makePortable(schema, wraps ? ['properties', 'result'] : [])
  spellOutBooleans(schema)
  if (!wraps) return schema
  const { $schema } = schema
  return { $schema, type: 'object', properties: { result: schema }, required: ['result'] }
}
