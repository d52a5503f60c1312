import { UriTemplate } from '@modelcontextprotocol/sdk/shared/uriTemplate.js'
import { type JsonObject, listOf, memberText, objectOf } from '../../../../mcp/json.ts'
import type { Input } from '../../../../shared/contract/index.ts'
import type { CallDetail } from '../../../../shared/contract/tasks.ts'
import { payloadValue } from '../../../../shared/payload.ts'
import { readArguments } from '../form/values.ts'
import { textIn } from './session.ts'
import type { Subject } from './subject.ts'

// A prompt's arguments and a template's variables are edited like a Tool's arguments.

function templateOf(text: string): UriTemplate | undefined {
  try {
    return new UriTemplate(text)
  } catch {
    return undefined
  }
}

/** Undefined for a template that is not well formed. */
export function expanded(template: string, values: JsonObject): string | undefined {
  const texts = Object.entries(values).map(([name, value]) => [
    name,
    Array.isArray(value)
      ? value.map(String)
      : typeof value === 'string'
        ? value
        : JSON.stringify(value),
  ])
  try {
    return templateOf(template)?.expand(Object.fromEntries(texts))
  } catch {
    return undefined
  }
}

function fieldsOf({ kind, name }: Subject, definition: JsonObject | undefined): JsonObject[] {
  if (kind === 'prompt') return listOf(definition?.arguments).map(objectOf)
  const needed = templateOf(name.replaceAll(/\{[?&#][^}]*\}/g, ''))?.variableNames ?? []
  const all = templateOf(name)?.variableNames ?? []
  return all.map((each) => ({ name: each, required: needed.includes(each) }))
}

export function schemaOfRead(subject: Subject, definition: JsonObject | undefined): JsonObject {
  const fields = fieldsOf(subject, definition).filter(({ name }) => typeof name === 'string')
  return {
    type: 'object',
    properties: Object.fromEntries(
      fields.map(({ name, description }) => [name, { type: 'string', description }]),
    ),
    required: fields.filter(({ required }) => required === true).map(({ name }) => name),
  }
}

export function readRequest(
  { kind, name }: Subject,
  json: string,
  metaJson: string | undefined,
): Pick<Input<'playground.read'>, 'method' | 'params_json'> {
  const args = readArguments(json)
  if ('error' in args) throw new Error(args.error)
  const meta = metaJson === undefined ? undefined : readArguments(metaJson)
  if (meta && 'error' in meta) throw new Error('_meta must be a JSON object.')
  const _meta = meta?.value
  if (kind === 'prompt') {
    const params_json = JSON.stringify({ name, arguments: args.value, _meta })
    return { method: 'prompts/get', params_json }
  }
  const uri = kind === 'template' ? expanded(name, args.value) : name
  if (uri === undefined) throw new Error('This is not a well-formed URI template.')
  return { method: 'resources/read', params_json: JSON.stringify({ uri, _meta }) }
}

/** A record's own `read_name` may have been shortened, which its parameters seldom are. */
export function recordedName({ kind, arguments_json, read_name }: CallDetail): string | null {
  const params = objectOf(payloadValue(arguments_json))
  return textIn(params, kind === 'prompt' ? 'name' : 'uri') ?? read_name
}

/** The variables that give this URI, if the template can. */
export function variablesOf(template: string, uri: string): JsonObject | undefined {
  try {
    const found = Object.entries(templateOf(template)?.match(uri) ?? {})
    const values = Object.fromEntries(
      found.map(([name, value]) => [name, decodeURIComponent(String(value))]),
    )
    return expanded(template, values) === uri ? values : undefined
  } catch {
    return undefined
  }
}

/** A record's arguments as this subject's bench holds them. Null when they were not retained. */
export function recordedArguments({ kind, name }: Subject, call: CallDetail): string | null {
  const { arguments_json: json } = call
  if (kind === 'tool') return json
  if (kind !== 'prompt') return JSON.stringify(variablesOf(name, recordedName(call) ?? '') ?? {})
  return json === null || call.arguments_cut ? json : (memberText(json, 'arguments') ?? '{}')
}
