import { isDeepStrictEqual } from 'node:util'
import { type JsonObject, objectOf } from '../../../../../mcp/json.ts'
import type { Change } from '../../../../../shared/contract/history.ts'
import { revealed } from '../../../../../shared/invisible.ts'
import { quoted } from '../../../tenant/compatibility/schema/validate.ts'
import { someOf } from './values.ts'

export type Sentence = Change['changes'][number]

const FIELD_NAMES = new Map([
  ['name', 'The name'],
  ['description', 'The description'],
  ['title', 'The title'],
  ['inputSchema', 'The input schema'],
  ['outputSchema', 'The output schema'],
  ['arguments', 'The arguments'],
  ['mimeType', 'The MIME type'],
  ['annotations', 'The annotations'],
  ['icons', 'The icons'],
])

export const breaking = (message: string): Sentence => ({
  breaking: true,
  message: revealed(message),
})
export const harmless = (message: string): Sentence => ({
  breaking: false,
  message: revealed(message),
})

/** Other sentences about a list of arguments must not hide new words, which a model will read. */
export function redescribed(
  olds: ReadonlyMap<unknown, unknown>,
  news: ReadonlyMap<unknown, unknown>,
): Sentence[] {
  const textIn = (argument: unknown): unknown => objectOf(argument).description
  const names = [...news.keys()].filter(
    (name) => olds.has(name) && !isDeepStrictEqual(textIn(olds.get(name)), textIn(news.get(name))),
  )
  return names.length > 0 ? [harmless(`Described differently: ${someOf(names)}.`)] : []
}

/** What differs in each field, closer looks first. A field of which they say nothing has "changed". */
export function fieldChanges(
  before: JsonObject,
  after: JsonObject,
  closerLooks: Partial<Record<string, (old: unknown, now: unknown) => Sentence[]>>,
): Sentence[] {
  const looks = new Map(Object.entries(closerLooks))
  return [...new Set([...looks.keys(), ...Object.keys(before), ...Object.keys(after)])]
    .filter((key) => !isDeepStrictEqual(before[key], after[key]))
    .flatMap((key) => {
      const found = looks.get(key)?.(before[key], after[key]) ?? []
      if (found.length > 0) return found
      return [harmless(`${FIELD_NAMES.get(key) ?? `The field ${quoted(key)}`} changed.`)]
    })
    .toSorted((a, b) => Number(b.breaking) - Number(a.breaking))
}
