import { isJsonObject, type JsonObject, splitArray, textAt } from '../../../../../mcp/json.ts'
import { LIMITS, MIB } from '../../../../../shared/limits.ts'
import type { Answer } from './answers.ts'
import type { Prober } from './prober.ts'

/** Each list, by the member of a result that holds its entries. */
const LISTS = [
  { member: 'tools', method: 'tools/list', capability: 'tools', key: 'name' },
  { member: 'prompts', method: 'prompts/list', capability: 'prompts', key: 'name' },
  { member: 'resources', method: 'resources/list', capability: 'resources', key: 'uri' },
  {
    member: 'resourceTemplates',
    method: 'resources/templates/list',
    capability: 'resources',
    key: 'uriTemplate',
  },
] as const

const MOST = { entries: 4 * LIMITS.catalogTools, characters: 16 * MIB }

export interface Entry {
  /** Its name or URI, or else its place in the list. */
  label: string
  value: unknown
  json: string
}

export type List = (typeof LISTS)[number] & {
  declared: boolean
  entries: Entry[]
  /** The answer for each page, in order. */
  pages: Answer[]
  /** Why reading stopped though the last page has a cursor. */
  cut?: 'repeats' | 'too_long'
}

function addEntries(list: List, values: unknown[], text: string, isRepeat: boolean): void {
  const room = MOST.entries - list.entries.length
  const known = new Set(isRepeat ? list.entries.map(({ json }) => json) : [])
  // A reply in a batch has to be written out again.
  const array = text.trimStart().startsWith('{')
    ? textAt(text, ['result', list.member])
    : JSON.stringify(values)
  for (const [at, json] of splitArray(array, 0, room).elements.entries()) {
    const value = values[at]
    const name = isJsonObject(value) ? value[list.key] : undefined
    const label = typeof name === 'string' && name ? name : String(list.entries.length)
    if (!known.has(json)) list.entries.push({ label, value, json })
  }
}

async function read(prober: Prober, list: List): Promise<void> {
  const cursors = new Set<string>()
  let characters = 0
  let params: JsonObject = {}
  while (!list.cut) {
    const page = await prober.ask(list.method, params, { slow: true })
    list.pages.push(page)
    if (page.kind !== 'result') return
    const { nextCursor: cursor, [list.member]: values } = page.value
    const repeats = typeof cursor === 'string' && cursors.has(cursor)
    if (Array.isArray(values)) addEntries(list, values, page.text, repeats)
    if (typeof cursor !== 'string') return
    characters += page.text.length
    const isFull = list.entries.length >= MOST.entries || characters >= MOST.characters
    if (repeats) list.cut = 'repeats'
    else if (isFull || list.pages.length >= LIMITS.catalogPages) list.cut = 'too_long'
    cursors.add(cursor)
    params = { cursor }
  }
}

/** Every page of each list that the server declares, as it was sent. */
export async function readLists(prober: Prober): Promise<List[]> {
  const { capabilities } = prober.greeting
  const lists = LISTS.map((kind): List => ({
    ...kind,
    declared: isJsonObject(capabilities[kind.capability]),
    entries: [],
    pages: [],
  }))
  for (const list of lists) if (list.declared) await read(prober, list)
  return lists
}
