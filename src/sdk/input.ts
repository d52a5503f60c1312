import type { Validator } from '@cfworker/json-schema'
import type { InputSchema, JsonSchema, SchemaIssue, StandardSchema, Validation } from './types.ts'

export interface ToolInput {
  jsonSchema: object
  validate(value: unknown): Validation<unknown> | Promise<Validation<unknown>>
}

function fromStandard(tool: string, { '~standard': standard }: StandardSchema): ToolInput {
  if (!standard.jsonSchema) {
    throw new TypeError(
      `The input of ${tool} cannot be written as JSON Schema. Use a library with Standard JSON Schema, such as Zod 4.2 or later, or give a plain JSON Schema.`,
    )
  }
  return {
    jsonSchema: standard.jsonSchema.input({ target: 'draft-2020-12' }),
    validate: (value) => standard.validate(value),
  }
}

async function loadValidator(schema: JsonSchema): Promise<Validator> {
  const { Validator } = await import('@cfworker/json-schema')
  const draft = String(schema.$schema).includes('draft-07') ? '7' : '2020-12'
  // A copy, because the validator marks the objects that it is given.
  return new Validator(structuredClone<object>(schema), draft)
}

function fromJsonSchema(schema: JsonSchema): ToolInput {
  let validator: Promise<Validator> | undefined
  return {
    jsonSchema: schema,
    async validate(value) {
      const { valid, errors } = (await (validator ??= loadValidator(schema))).validate(value)
      return valid ? { value } : { issues: errors.map(({ error }) => ({ message: error })) }
    },
  }
}

function isStandard(schema: InputSchema): schema is StandardSchema {
  return '~standard' in schema
}

export function toolInput(tool: string, schema: InputSchema = { type: 'object' }): ToolInput {
  const input = isStandard(schema) ? fromStandard(tool, schema) : fromJsonSchema(schema)
  if ('type' in input.jsonSchema && input.jsonSchema.type === 'object') return input
  throw new TypeError(`The input of ${tool} must describe an object.`)
}

export function describeIssue({ path = [], message }: SchemaIssue): string {
  const where = path.map((step) => String(typeof step === 'object' ? step.key : step)).join('.')
  return where ? `${where}: ${message}` : message
}
