import type { StdioTarget, Target } from '../../../../../shared/contract/target.ts'
import { headerPair, httpTarget } from './http-entry.ts'

const PACKAGE = /(^|[\\/])mcp-remote(@[\w.^~-]+|\.cmd)?$/
const LAUNCHER = /(^|[\\/])(npx|bunx|pnpx|pnpm|cmd)(\.\w+)?$/i
const HARMLESS_FLAG = /^(--allow-http|--debug|--silent|\d+)$/

/**
 * `mcp-remote` carries an HTTP server to a client that speaks only stdio, which we do not need.
 * A command with an option that we cannot express stays as it is.
 * `unused` gets the variables that a URL has no place for.
 */
export function unwrapMcpRemote(target: StdioTarget, unused: string[]): Target {
  const words = [target.command, ...target.args]
  const start = words.findIndex((word) => PACKAGE.test(word))
  if (start === -1 || (start > 0 && !LAUNCHER.test(target.command))) return target

  // The package itself fills `${NAME}` in a header from the entry's environment.
  const fill = (text: string): string =>
    text.replaceAll(/\$\{(?:env:)?(\w+)\}/g, (_, name: string) =>
      Object.hasOwn(target.env, name) ? String(target.env[name]) : `\${env:${name}}`,
    )
  let url: string | undefined
  const headers: Record<string, string> = {}
  const rest = words.slice(start + 1)
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--header' && rest[0]?.includes(':')) {
      const [name, value] = headerPair(rest.shift() ?? '')
      headers[name] = fill(value)
    } else if (word === '--transport') rest.shift()
    else if (/^https?:\/\//i.test(word)) url = word
    else if (!HARMLESS_FLAG.test(word)) return target
  }
  const isUsed = (name: string): boolean =>
    name === 'NODE_EXTRA_CA_CERTS' || words.some((word) => word.includes(`${name}}`))
  if (url === undefined) return target
  for (const name of Object.keys(target.env)) if (!isUsed(name)) unused.push(`env.${name}`)
  const caFile = target.env.NODE_EXTRA_CA_CERTS
  return { ...httpTarget(url, headers), ...(caFile && { ca_file: caFile }) }
}
