import { type JsonObject, objectOf } from '../../mcp/json.ts'

/** The parts of a definition that the rules read, cut to a length that bounds their time. */
export interface Definition {
  name: string
  /** The first sentence. Later ones tend to describe other Tools. */
  description: string
  readOnly: boolean
  destructive: boolean
  openWorld: boolean
  /** The arguments that the schema declares. */
  properties: JsonObject
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value.slice(0, 300) : ''
}

export function readDefinition(definition: unknown): Definition {
  const { name, description, annotations, inputSchema } = objectOf(definition)
  const hints = objectOf(annotations)
  return {
    name: textOf(name),
    description:
      textOf(description)
        .trim()
        .split(/\.\s|\n/)[0] ?? '',
    readOnly: hints.readOnlyHint === true,
    destructive: hints.destructiveHint === true && hints.readOnlyHint !== true,
    openWorld: hints.openWorldHint === true,
    properties: objectOf(objectOf(inputSchema).properties),
  }
}
