import { HEADER_KEYWORD, type HeaderParameter } from '../../../../mcp/headers.ts'
import { isJsonObject, type JsonObject, objectOf } from '../../../../mcp/json.ts'
import { mentions } from './definition.ts'
import { headerDeclarations, readHeaders } from './headers.ts'
import { makePortable } from './portable.ts'
import { readRepaired } from './repair.ts'
import { rootNode, schemasBelow } from './schema/walk.ts'
import { BROKEN_OUTPUT_SCHEMA, type Verdict, warnsOf } from './verdict.ts'

type TaskSupport = 'forbidden' | 'optional' | 'required'

/** What a Call needs from its Tool's definition. */
export interface ToolTraits {
  headerParameters: HeaderParameter[]
  hasOutputSchema: boolean
  /** What results are held to. Undefined when the Tool has no sound output schema. */
  outputSchemaJson: string | undefined
  /** Whether a legacy Agent expects this Tool's structured content as `{ result: … }`. */
  wrapsStructuredContent: boolean
  taskSupport: TaskSupport
}

export function readTraits(json: string, verdict: Verdict): ToolTraits {
  const definition = readRepaired(json, verdict)
  const output = soundOutputSchema(definition, verdict)
  const declarations = mentions(json, HEADER_KEYWORD)
    ? headerDeclarations(objectOf(definition.inputSchema))
    : []
  return {
    headerParameters: readHeaders(declarations).parameters,
    hasOutputSchema: output !== undefined,
    wrapsStructuredContent: output !== undefined && output.type !== 'object',
    outputSchemaJson: output && asClientsReadIt(output),
    taskSupport: taskSupportOf(definition),
  }
}

export function taskSupportOf({ execution }: JsonObject): TaskSupport {
  const { taskSupport } = objectOf(execution)
  return taskSupport === 'optional' || taskSupport === 'required' ? taskSupport : 'forbidden'
}

export function soundOutputSchema(
  { outputSchema }: JsonObject,
  verdict: Verdict,
): JsonObject | undefined {
  return isJsonObject(outputSchema) && !warnsOf(verdict, BROKEN_OUTPUT_SCHEMA)
    ? outputSchema
    : undefined
}

/** `nullable` is OpenAPI's and not JSON Schema's, but the SDK's clients honour it. */
function asClientsReadIt(root: JsonObject): string {
  makePortable(root, [])
  for (const { schema } of schemasBelow(rootNode(root))) {
    if (schema.nullable === true) schema.type = [schema.type, 'null'].flat()
  }
  return JSON.stringify(root)
}
