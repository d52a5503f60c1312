import { isJsonObject, type JsonObject } from '../../../../../mcp/json.ts'
import type { Output } from '../../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { ANY_DIALECT } from '../known/clients.ts'
import { readCommandLine } from './command-line.ts'
import { parseConfig } from './config-text.ts'
import { readServers } from './config.ts'
import { readEntry } from './entry.ts'
import type { Server } from './server.ts'
import type { StdioScope } from './stdio-entry.ts'
import { suggestName } from './suggest-name.ts'

const CODE_FENCE = /^```.*\n|\n```$/g
const LOCAL_ADDRESS = /^(localhost|127\.0\.0\.1|\[::1\]):\d+(\/\S*)?$/

function looksLikeEntry(value: unknown): boolean {
  return (
    isJsonObject(value) && ['command', 'url', 'serverUrl', 'httpUrl'].some((key) => key in value)
  )
}

function readLone(name: unknown, entry: JsonObject, where: StdioScope, typed = false): Server {
  const styles = typed ? [] : ANY_DIALECT.variables
  const server = readEntry('server', entry, { ...where, styles, inputs: new Map() })
  if (typeof name === 'string') return { ...server, name }
  return server.target ? { ...server, name: suggestName(server.target) } : server
}

/** A whole config of any client, its list of servers alone, or one entry. */
export function readSnippet(config: JsonObject, where: StdioScope): Server[] {
  const servers = readServers(config, ANY_DIALECT, where)
  if (servers.length > 0) return servers
  if (looksLikeEntry(config)) return [readLone(config.name, config, where)]
  if (!Object.values(config).some(looksLikeEntry)) return []
  return readServers(config, { ...ANY_DIALECT, roots: [[]] }, where)
}

/** The config in a text; undefined when the text is a URL or a command line. */
export function pastedConfig(pasted: string): JsonObject | undefined {
  const text = pasted.trim().replaceAll(CODE_FENCE, '').trim()
  if (/^(\{|\/[/*])/.test(text)) return parseConfig(text.replace(/,$/, ''), 'json')
  if (/^"[^"\n]*"\s*:/.test(text)) return parseConfig(`{${text}\n}`, 'json')
  return /^[ \t]*\[mcp_servers\b/m.test(text) ? parseConfig(text, 'toml') : undefined
}

/** The servers in a URL, a command line or a snippet of any client's config. */
export function readPasted(pasted: string, where: StdioScope): Server[] {
  const config = pastedConfig(pasted)
  if (config) return readSnippet(config, where)
  const text = pasted.trim().replaceAll(CODE_FENCE, '').trim()
  if (text === '') {
    throw new ToolwatchError('invalid_input', 'Paste a URL, a command line or a JSON snippet.')
  }
  if (LOCAL_ADDRESS.test(text)) return [readLone(undefined, { url: `http://${text}` }, where)]
  if (/^[a-z]+:\/\/\S+$/i.test(text)) return [readLone(undefined, { url: text }, where)]
  const { name, entry } = readCommandLine(text, where.home)
  return [readLone(name, entry, where, true)]
}

export function parsePasted(text: string, home: string): Output<'clients.parse'> {
  const servers = readPasted(text, { home })
  const connections = servers.flatMap(({ name, target, problems, missing }) => {
    const toFill = missing.map(({ variable, label }) => `Replace \${env:${variable}}: ${label}.`)
    return target ? [{ name, target, problems: [...problems, ...toFill] }] : []
  })
  if (connections.length > 0) return { connections }
  throw new ToolwatchError(
    'invalid_input',
    servers[0]?.problems.join(' ') ?? 'The text names no server: it has no "command" or "url".',
  )
}
