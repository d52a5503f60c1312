import { isJsonObject } from '../../mcp/json.ts'
import { shortened } from '../text.ts'
import { readShell } from './shell.ts'
import { DOES, type Meaning, type Clue, wordSet, wordsOf } from './signal.ts'
import { readSql, type Statement } from './sql.ts'
import { verbOfName } from './verbs.ts'

const MAX_VALUES = 2000
export const MAX_CHARACTERS = 32 * 1024

/** A scalar argument at any depth. An array's items go under the array's key. */
export interface Argument {
  /** In snake case. */
  key: string
  value: string | boolean
  topLevel: boolean
}

function keyOf(name: string): string {
  return wordsOf(name.slice(0, 64)).join('_')
}

/** Reads breadth first within a budget, so that size costs no time; `complete` tells if all fit. */
export function flatten(args: unknown): { values: Argument[]; complete: boolean } {
  const values: Argument[] = []
  const queue = [{ key: '', value: args, depth: 0 }]
  let characters = MAX_CHARACTERS
  let complete = true
  const enqueue = (key: string, value: unknown, depth: number): boolean => {
    if (queue.length < MAX_VALUES) queue.push({ key, value, depth })
    else complete = false
    return queue.length < MAX_VALUES || complete
  }
  for (const { key, value, depth } of queue) {
    if (typeof value === 'boolean') values.push({ key, value, topLevel: depth === 1 })
    else if (typeof value === 'string') {
      // Short values, such as a method, are always read, even after a long one.
      const kept = value.slice(0, Math.max(characters, 64))
      complete &&= kept.length === value.length
      characters -= kept.length
      values.push({ key, value: kept, topLevel: depth === 1 })
    } else if (Array.isArray(value)) {
      const isArgv = SHELL_KEYS.test(key) && !key.endsWith('s') && value.length < MAX_VALUES
      if (isArgv && value.every((item) => typeof item === 'string')) {
        enqueue(key, value.join(' '), depth)
      } else value.every((item) => enqueue(key, item, depth))
    } else if (isJsonObject(value) && queue.length < MAX_VALUES) {
      Object.keys(value).every((name) => enqueue(keyOf(name), value[name], depth + 1))
    } else if (isJsonObject(value)) complete = false
  }
  return { values, complete }
}

const SHELL_KEYS = /(?:^|_)(?:commands?|cmd|command_line|argv|shell|bash)$/
const CODE_KEYS = wordSet('code script function expression')
const DELETING_CODE =
  /\b(?:rmtree|os\.(?:remove|unlink|rmdir)|(?:rm|unlink|rmdir)Sync|deleteMany|dropDatabase)(?=\()|\brm -\w*[rf]/
const SQL_KEYS = /(?:^|_)(?:sql|query|queries|statements?|q|ddl|cypher|input|script)$/
const VERB_KEYS = wordSet('action operation op method http_method verb subcommand')

/** Whether an argument of this name can tell its Tool what to do. */
export function mayInstruct(name: string): boolean {
  const key = keyOf(name)
  return VERB_KEYS.has(key) || SHELL_KEYS.test(key) || CODE_KEYS.has(key) || SQL_KEYS.test(key)
}

const HTTP_METHODS = new Map<string, Meaning>([
  ['get', { action: 'read' }],
  ['head', { action: 'read' }],
  ['options', { action: 'read' }],
  ['post', { action: 'send' }],
])

function readGraphql(text: string): Statement | undefined {
  const [quote, kind, field] = /^\s*(mutation|query)\b[^{]{0,200}\{\s{0,200}(\w*)/.exec(text) ?? []
  if (quote === undefined) return undefined
  if (kind === 'query') return { action: 'read', quote: 'query' }
  const verb = verbOfName(field?.slice(0, 128) ?? '')
  return { ...(verb && verb.action !== 'read' ? verb : { action: 'update' }), quote }
}

function readVerb(text: string): Statement | undefined {
  const meaning = text.length <= 64 && (HTTP_METHODS.get(text.toLowerCase()) ?? verbOfName(text))
  return meaning ? { ...meaning, quote: text } : undefined
}

/** What the Tool does with text, as far as its definition tells. */
interface Use {
  searchesProse: boolean
  runsCode: boolean
}

function statementOf({ key, value, topLevel }: Argument, use: Use): Statement | undefined {
  if (typeof value !== 'string') return undefined
  if (VERB_KEYS.has(key)) return topLevel ? readVerb(value) : undefined
  if (SHELL_KEYS.test(key)) return readSql(value) ?? readShell(value)
  const deletion = use.runsCode && CODE_KEYS.has(key) ? DELETING_CODE.exec(value)?.[0] : undefined
  if (deletion !== undefined) return { action: 'delete', quote: deletion }
  return SQL_KEYS.test(key) && !use.searchesProse
    ? (readGraphql(value) ?? readSql(value))
    : undefined
}

/** What the arguments tell the Tool to do. */
export function argumentSignals(values: Argument[], use: Use): Clue[] {
  return values.flatMap((argument) => {
    const found = statementOf(argument, use)
    if (!found) return []
    const { action, reversible, quote } = found
    const text = `The argument ${argument.key} holds “${shortened(quote.trim(), 60)}”, which ${DOES[action]}.`
    return [{ action, reversible, evidence: { from: 'arguments', text } }]
  })
}

/** The first top-level switch among `keys` that is on. */
export function switchedOn(values: Argument[], keys: ReadonlySet<string>): string | undefined {
  return values.find(({ key, value, topLevel }) => topLevel && value === true && keys.has(key))?.key
}
