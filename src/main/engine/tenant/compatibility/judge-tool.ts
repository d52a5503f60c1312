import { HEADER_KEYWORD } from '../../../../mcp/headers.ts'
import { isJsonObject, parseExact, type JsonObject } from '../../../../mcp/json.ts'
import type { Finding, ReasonDetail } from '../../../../shared/contract/tools.ts'
import { CONTRACTS } from '../../../../shared/limits.ts'
import { CheckFailure } from '../../upstream/types.ts'
import { DEFINITION_LEVELS, isOverNested } from './definition.ts'
import { fieldFault } from './fields.ts'
import { headerReasons, inputSchemaReasons } from './input-schema.ts'
import { descriptionOverLimit, toolOverLimit } from './limits.ts'
import { BROKEN_OUTPUT_SCHEMA, mentions } from './offered.ts'
import { outputSchemaFault } from './output-schema.ts'
import { type SchemaFault, quoted } from './schema/validate.ts'
import { pointerTo } from './schema/walk.ts'
import type { JudgedTool, JudgingContext } from './verdict.ts'

function found<Code extends string>(
  code: Code,
  { path, message }: SchemaFault,
): Finding & { code: Code } {
  return { code, pointer: pointerTo(path), message }
}

function failCheck(name: string, { message }: SchemaFault, underExtended: string): never {
  throw new CheckFailure({
    stage: 'limit',
    message: `The Tool ${quoted(name)} is over a limit of the strict contract. ${message}`,
    next_step: `Bring the Tool within the limit, or use the extended contract, which ${underExtended}.`,
    fix: { action: 'use_extended' },
  })
}

/** Judges one entry of a list alone. Throws `CheckFailure` where the contract fails the Check. */
export function judgeTool(name: string, json: string, context: JudgingContext): JudgedTool {
  const terms = CONTRACTS[context.contract]
  const overNested = isOverNested(json)
  // Keeping digits needs a reviver, which recurses.
  const parsed: unknown = overNested ? JSON.parse(json) : parseExact(json)
  const definition = isJsonObject(parsed) ? parsed : {}
  const description =
    typeof definition.description === 'string' ? definition.description : undefined
  const warnings: Finding[] = []
  const judged = (reasons: ReasonDetail[]): JudgedTool => ({
    name,
    json,
    description,
    reasons,
    warnings,
  })

  const overLimit = toolOverLimit(definition, json)
  if (overLimit && terms.toolOverLimit === 'fails_check') {
    failCheck(name, overLimit, 'withholds only that Tool')
  }
  const longDescription = descriptionOverLimit(definition)
  if (longDescription) {
    if (terms.longDescription === 'fails_check') {
      failCheck(name, longDescription, 'offers it with a warning')
    }
    warnings.push(found('long_description', longDescription))
  }
  if (overLimit) return judged([found('over_limit', overLimit)])
  if (overNested || definition !== parsed) {
    const message = overNested
      ? `The definition is nested more than ${DEFINITION_LEVELS} levels deep.`
      : 'The entry is not an object.'
    return judged([found('invalid_definition', { path: [], message })])
  }
  warnings.push(...outputWarnings(definition))
  return judged(reasonsOf(definition, json, context))
}

function reasonsOf(definition: JsonObject, json: string, context: JudgingContext): ReasonDetail[] {
  const { inputSchema, execution } = definition
  const reasons = inputSchemaReasons(inputSchema)
  if (mentions(json, HEADER_KEYWORD)) reasons.push(...headerReasons(inputSchema, context))
  if (isJsonObject(execution) && execution.taskSupport === 'required') {
    const message = 'The Tool can only run as an MCP task, which Toolwatch does not continue.'
    reasons.push(found('requires_tasks', { path: ['execution', 'taskSupport'], message }))
  }
  const fault = fieldFault(definition)
  if (fault) reasons.push(found('invalid_definition', fault))
  return reasons
}

function outputWarnings(definition: JsonObject): Finding[] {
  const fault = 'outputSchema' in definition && outputSchemaFault(definition.outputSchema)
  if (!fault) return []
  const message = `${fault.message} The Tool is offered without its output schema.`
  return [found(BROKEN_OUTPUT_SCHEMA, { path: ['outputSchema', ...fault.path], message })]
}
