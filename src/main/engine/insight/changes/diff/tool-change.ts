import { isJsonObject, type JsonObject, listOf } from '../../../../../mcp/json.ts'
import { readDefinition } from '../../../tenant/compatibility/definition.ts'
import { outputSchemaFault } from '../../../tenant/compatibility/output-schema.ts'
import { propertiesOf } from '../../../tenant/compatibility/schema/walk.ts'
import { narrowings } from './narrowing.ts'
import { breaking, fieldChanges, harmless, redescribed, type Sentence } from './sentences.ts'
import { someOf } from './values.ts'
import { INPUT, OUTPUT } from './wording.ts'

/** A definition as one catalog version or baseline has it. */
export interface Compared {
  name: string
  json: string
  /** Of a Tool. Undefined when it was never judged. */
  compatible?: boolean | undefined
}

export function toolChanges(before?: Compared, after?: Compared): Sentence[] {
  if (!after) return [breaking('The Tool was removed.')]
  if (!before) return after.compatible === false ? [harmless('The Tool is incompatible.')] : []
  const changes = before.json === after.json ? [] : definitionChanges(before, after)
  const wasOffered = before.compatible ?? changes.length > 0
  if (wasOffered && after.compatible === false) {
    changes.unshift(breaking('The Tool became incompatible, so it has lost its model name.'))
  } else if (before.compatible === false && after.compatible) {
    changes.push(harmless('The Tool became compatible.'))
  }
  return changes
}

function definitionChanges(before: Compared, after: Compared): Sentence[] {
  const [old, now] = [readDefinition(before.json), readDefinition(after.json)]
  // No Call can break that could not be made before.
  const comparable = before.compatible !== false && after.compatible !== false
  const closerLooks = comparable ? { inputSchema: inputChanges, outputSchema: outputChanges } : {}
  // A baseline gives a name to an entry that had none.
  return fieldChanges(old, { ...now, name: old.name }, closerLooks)
}

function inputChanges(old: unknown, now: unknown): Sentence[] {
  if (!isJsonObject(old) || !isJsonObject(now)) return []
  const found = [
    ...narrowings(old, now, INPUT).map(breaking),
    ...argumentChanges(old, now).map(harmless),
  ]
  const argumentsOf = (schema: JsonObject): Map<string, unknown> =>
    new Map(Object.entries(propertiesOf(schema)))
  return found.length > 0 ? [...found, ...redescribed(argumentsOf(old), argumentsOf(now))] : []
}

/** A broken output schema is left out of what is offered, so it promises nothing. */
function isPromise(schema: unknown): schema is JsonObject {
  return isJsonObject(schema) && !outputSchemaFault(schema)
}

function outputChanges(old: unknown, now: unknown): Sentence[] {
  if (!isPromise(old)) return []
  if (isPromise(now)) return narrowings(now, old, OUTPUT).map(breaking)
  return [
    breaking(`The output schema ${isJsonObject(now) ? 'is no longer valid' : 'was removed'}.`),
  ]
}

function argumentChanges(before: JsonObject, after: JsonObject): string[] {
  const [olds, news] = [propertiesOf(before), propertiesOf(after)]
  const required = new Set(listOf(after.required))
  const added = Object.keys(news).filter((key) => !Object.hasOwn(olds, key) && !required.has(key))
  const dropped =
    after.additionalProperties === false
      ? []
      : Object.keys(olds).filter((key) => !Object.hasOwn(news, key))
  return [
    ...(added.length > 0 ? [`New and optional: ${someOf(added)}.`] : []),
    ...(dropped.length > 0 ? [`No longer declared, though not refused: ${someOf(dropped)}.`] : []),
  ]
}
