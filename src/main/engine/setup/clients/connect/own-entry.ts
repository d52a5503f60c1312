import { installation } from '../../../../../installation/paths.ts'
import type { JsonObject } from '../../../../../mcp/json.ts'
import type { ClientId } from '../../../../../shared/client-ids.ts'
import { ToolwatchError } from '../../../../../shared/errors.ts'
import { CLIENTS } from '../known/clients.ts'
import type { ConnectDeps } from './deps.ts'

export type EntryFor = (token: string) => JsonObject

/** The entry that leads a client to the gateway. */
export async function ownEntry(
  deps: ConnectDeps,
  client: ClientId,
  overHttp: boolean,
): Promise<EntryFor> {
  const { name, stdio, http, patience } = CLIENTS[client]
  if (!overHttp) {
    const { run, launcher } = installation()
    const bridge = run(launcher, 'bridge')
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
  const { mcp_url: running } = await deps.invoke('system.status', {})
  return (token) => ({
    ...http.fields,
    [http.url]: running ?? `http://127.0.0.1:${deps.settings.get().port}/mcp`,
    [http.headers]: { Authorization: `Bearer ${token}` },
    ...patience,
  })
}
