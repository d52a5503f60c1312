import { isJsonObject, type JsonObject } from '../../../../mcp/json.ts'
import type { SchemaFault } from './schema/validate.ts'

/** What MCP clients demand of a value; they reject the whole list otherwise. */
type Rule = (value: unknown, path: string[]) => SchemaFault | undefined

function must(expected: string, fits: (value: unknown) => boolean): Rule {
  return (value, path) =>
    fits(value) ? undefined : { path, message: `"${path.join('.')}" must be ${expected}.` }
}

const text = must('a string', (value) => typeof value === 'string')
const flag = must('true or false', (value) => typeof value === 'boolean')
const anyObject = must('an object', isJsonObject)
const anyArray = must('an array', Array.isArray)

function oneOf(...choices: unknown[]): Rule {
  return must(`one of ${choices.join(', ')}`, (value) => choices.includes(value))
}

function arrayOf(item: Rule): Rule {
  return (value, path) =>
    Array.isArray(value)
      ? value.map((each, index) => item(each, [...path, String(index)])).find(Boolean)
      : anyArray(value, path)
}

function object(members: Record<string, Rule>, required?: string): Rule {
  const rules = Object.entries(members)
  return (value, path) => {
    if (!isJsonObject(value)) return anyObject(value, path)
    for (const [key, rule] of rules) {
      const fault = (key in value || key === required) && rule(value[key], [...path, key])
      if (fault) return fault
    }
    return undefined
  }
}

const icon = object(
  { src: text, mimeType: text, sizes: arrayOf(text), theme: oneOf('light', 'dark') },
  'src',
)

const definition = object(
  {
    name: must(
      'a string of valid Unicode',
      (name) => typeof name === 'string' && name.isWellFormed(),
    ),
    title: text,
    description: text,
    icons: arrayOf(icon),
    annotations: object({
      title: text,
      readOnlyHint: flag,
      destructiveHint: flag,
      idempotentHint: flag,
      openWorldHint: flag,
    }),
    execution: object({ taskSupport: oneOf('required', 'optional', 'forbidden') }),
    _meta: anyObject,
  },
  'name',
)

/** The first fault outside the two schemas. */
export function fieldFault(tool: JsonObject): SchemaFault | undefined {
  return definition(tool, [])
}
