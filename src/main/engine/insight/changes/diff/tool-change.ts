import { isDeepStrictEqual } from 'node:util'
import { isJsonObject, type JsonObject, listOf } from '../../../../../mcp/json.ts'
import type { ToolChange } from '../../../../../shared/contract/history.ts'
import { hasInvisible, revealed } from '../../../../../shared/invisible.ts'
import { readDefinition } from '../../../tenant/compatibility/definition.ts'
import { quoted } from '../../../tenant/compatibility/schema/validate.ts'
import { propertiesOf } from '../../../tenant/compatibility/schema/walk.ts'
import { narrowings } from './narrowing.ts'
import { someOf } from './values.ts'

/** A Tool as one catalog version or baseline has it. */
export interface ComparedTool {
  name: string
  json: string
  /** Undefined when it was never judged. */
  compatible: boolean | undefined
}

type Change = ToolChange['changes'][number]

const FIELD_NAMES = new Map([
  ['description', 'The description'],
  ['title', 'The title'],
  ['outputSchema', 'The output schema'],
  ['annotations', 'The annotations'],
  ['icons', 'The icons'],
])

const breaking = (message: string): Change => ({ breaking: true, message: revealed(message) })
const harmless = (message: string): Change => ({ breaking: false, message: revealed(message) })

/** `changes` is empty when the two say the same, whatever the order of their keys. */
export function toolChange(
  name: string,
  before: ComparedTool | undefined,
  after: ComparedTool | undefined,
): ToolChange {
  const changes = changesBetween(before, after)
  return {
    native_tool_name: name,
    kind: before ? (after ? 'changed' : 'removed') : 'added',
    breaking: changes.some((change) => change.breaking),
    changes,
    invisible_characters:
      after !== undefined && after.json !== before?.json && holdsInvisible(after.json),
  }
}

/** JSON escapes the C0 controls; every other character stands as it is. */
function holdsInvisible(json: string): boolean {
  return hasInvisible(json) || /(?<!\\)(?:\\\\)*\\(?:u00[01]|ud[89a-f]|[bf])/.test(json)
}

function changesBetween(before?: ComparedTool, after?: ComparedTool): Change[] {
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

function definitionChanges(before: ComparedTool, after: ComparedTool): Change[] {
  const [old, now] = [readDefinition(before.json), readDefinition(after.json)]
  const differing = [...new Set([...Object.keys(old), ...Object.keys(now)])].filter(
    (key) => key !== 'name' && !isDeepStrictEqual(old[key], now[key]),
  )
  const others = differing.filter((key) => key !== 'inputSchema')
  // No Call can break that could not be made before.
  const comparable = before.compatible !== false && after.compatible !== false
  return [
    ...(others.length < differing.length ? inputChanges(old, now, comparable) : []),
    ...others.map((key) =>
      harmless(`${FIELD_NAMES.get(key) ?? `The field ${quoted(key)}`} changed.`),
    ),
  ]
}

function inputChanges(before: JsonObject, after: JsonObject, comparable: boolean): Change[] {
  const [old, now] = [before.inputSchema, after.inputSchema]
  const changes =
    comparable && isJsonObject(old) && isJsonObject(now)
      ? [...narrowings(old, now).map(breaking), ...argumentChanges(old, now).map(harmless)]
      : []
  return changes.length > 0 ? changes : [harmless('The input schema changed.')]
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
