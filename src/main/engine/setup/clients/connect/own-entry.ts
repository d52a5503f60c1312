import { installation, type Installation } from '../../../../../installation/paths.ts'
import { type JsonObject, objectOf } from '../../../../../mcp/json.ts'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { CLIENTS } from '../known/clients.ts'
import type { ConnectDeps } from './deps.ts'

export type EntryFor = (token: string) => JsonObject

export function gatewayUrl({ address, settings }: ConnectDeps): string {
  return `${address() ?? `http://127.0.0.1:${settings.get().port}`}/mcp`
}

function bridgeCommand(): ReturnType<Installation['run']> {
  const { run, launcher } = installation()
  return run(launcher, 'bridge')
}

export function bridgeLaunch(): string[] {
  const { command, args } = bridgeCommand()
  return [command, ...args]
}

/** The entry that leads a client to the gateway. */
export function ownEntry(deps: ConnectDeps, client: ClientId, overHttp: boolean): EntryFor {
  const { name, stdio, http, patience } = CLIENTS[client]
  if (!overHttp) {
    const bridge = bridgeCommand()
    // The folder is named, since a client starts its servers with few of the user's variables.
    return (token) => ({
      ...stdio,
      ...bridge,
      env: { ...bridge.env, TOOLWATCH_HOME: deps.home, TOOLWATCH_TOKEN: token },
      ...patience,
    })
  }
  if (!http) {
    const message = `${name} cannot reach an HTTP server from its config file. Use the bridge.`
    throw new ToolwatchError('invalid_input', message)
  }
  return (token) => ({
    ...http.fields,
    [http.url]: gatewayUrl(deps),
    [http.headers]: { Authorization: `Bearer ${token}` },
    ...patience,
  })
}

/** The fields that say where an entry leads, and whether it is on. */
const ROUTE_FIELD =
  /^(?:type|transport|command|args|cwd|env.*|.*url|.*headers|.*auth|bearer.*|(?:dis|en)abled)$/i

/** Keeps what the user has added to our entry, such as Tools that are off or a timeout. */
export function withUsersFields(entry: JsonObject, present: unknown): JsonObject {
  const kept = Object.entries(objectOf(present)).filter(([name]) => !ROUTE_FIELD.test(name))
  return { ...entry, ...Object.fromEntries(kept) }
}
