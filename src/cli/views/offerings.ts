import { type JsonObject, listOf, objectOf } from '../../mcp/json.ts'
import { table } from '../table.ts'
import { lines, type Text } from '../text.ts'

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

function about({ description, title }: JsonObject): string | undefined {
  return textOf(description ?? title)
    ?.trim()
    .split('\n', 1)[0]
}

/** Optional ones are in brackets, as in a usage line. */
function argumentsOf(prompt: JsonObject): string | undefined {
  const names = listOf(prompt.arguments)
    .map(objectOf)
    .map(({ name, required }) => (required ? textOf(name) : `[${textOf(name)}]`))
  return names.join(' ') || undefined
}

export function promptsView(prompts: unknown[]): Text {
  if (prompts.length === 0) return 'No prompts.'
  return table(prompts.map(objectOf), [
    { title: 'Prompt', cell: ({ name }) => textOf(name) },
    { title: 'Arguments', cell: argumentsOf },
    { title: 'About', cell: about },
  ])
}

function addressTable(entries: unknown[], title: string, key: string): Text {
  return table(entries.map(objectOf), [
    { title, cell: (entry) => textOf(entry[key]) },
    { title: 'Name', cell: ({ name }) => textOf(name) },
    { title: 'Type', cell: ({ mimeType }) => textOf(mimeType) },
    { title: 'About', cell: about },
  ])
}

export function resourcesView(resources: unknown[], templates: unknown[]): Text {
  return lines(
    resources.length > 0 ? addressTable(resources, 'Resource', 'uri') : 'No resources.',
    templates.length > 0 && lines('', addressTable(templates, 'Template', 'uriTemplate')),
  )
}
