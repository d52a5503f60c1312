import type { JsonObject } from '../../../../../mcp/json.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { headerPair } from './http-entry.ts'
import { shellWords } from './shell-words.ts'
import { fromHome } from './stdio-entry.ts'

interface NamedEntry {
  name?: string
  entry: JsonObject
}

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s
const URL_START = /^https?:\/\//i
const IGNORED_OPTION = /^(-s|--scope|-t|--transport|--timeout|--description)$/

/** Moves the `KEY=VALUE` words at the start of `words` into `env`. */
function takeAssignments(words: string[], env: Record<string, string>): void {
  for (let match; (match = ASSIGNMENT.exec(words[0] ?? '')); words.shift()) {
    const [, name = '', value = ''] = match
    env[name] = value
  }
}

/** `claude mcp add …` and its twins, which is how many READMEs give a server. */
function readAddCommand(words: string[], env: Record<string, string>): NamedEntry {
  const entry: JsonObject = {}
  const headers: Record<string, string> = {}
  const plain: string[] = []
  for (let word = words.shift(); word !== undefined; word = words.shift()) {
    if (word === '--') plain.push(...words.splice(0))
    else if (word === '-e' || word === '--env') takeAssignments(words, env)
    else if (word === '-H' || word === '--header') {
      const [name, value] = headerPair(words.shift() ?? '')
      headers[name] = value
    } else if (word === '--bearer-token-env-var') entry.bearer_token_env_var = words.shift()
    else if (IGNORED_OPTION.test(word)) words.shift()
    else if (word !== '--url' && (plain.length > 1 || !word.startsWith('-'))) plain.push(word)
  }
  const [name, first = '', ...args] = plain
  const address = URL_START.test(first) ? { url: first, headers } : { command: first, args, env }
  return { name, entry: { ...entry, ...address } }
}

/** A command line as the entry that a config would hold for it. */
export function readCommandLine(line: string, home: string): NamedEntry {
  const words = shellWords(line.replace(/^[$>] /, '')).map((word) => fromHome(word, home))
  const env: Record<string, string> = {}
  if (words[0] === 'env') words.shift()
  takeAssignments(words, env)
  const [command, ...args] = words
  if (!command) throw new ToolwatchError('invalid_input', 'The command line has no command.')
  if (args[0] === 'mcp' && args[1] === 'add') return readAddCommand(args.slice(2), env)
  return { entry: { command: { path: command, args, env } } }
}
