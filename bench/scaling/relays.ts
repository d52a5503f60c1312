import { ok } from 'node:assert/strict'
import { createToolHost } from '../../src/sdk/index.ts'
import { type BenchClient, connectClient } from '../gateway/client.ts'
import { startUpstream } from '../gateway/contestants.ts'
import { calls } from '../gateway/load.ts'
import { connectStdio } from '../gateway/stdio-client.ts'
import { timed } from '../support/timing.ts'
import { TOOLWATCH_BIN } from '../support/toolwatch.ts'
import type { Works } from './compare.ts'
import type { Tenant } from './tenant.ts'

const BARE_SERVER = `process.stdin.on('data', () => console.log('{"result":{}}'))`

/** The median Call by each way in and out, and the bridge's start. */
export async function relayWorks(stack: AsyncDisposableStack, tenant: Tenant): Promise<Works> {
  const { home, url, pid, invoke } = tenant
  const upstream = await startUpstream(stack, 'http')
  ok('url' in upstream)
  await invoke('sources.add', { name: 'Echo', target: { type: 'http', url: upstream.url } })
  const host = createToolHost({ url, ...(await invoke('hosts.add', { name: 'Host' })) })
  const input = { type: 'object', properties: { text: { type: 'string' } } } as const
  host.tool('echo', { description: 'Returns its text', input }, ({ text }) => text)
  await host.start()
  stack.defer(() => host.stop())

  const { token } = await invoke('agents.add', { name: 'Relays', sources: ['Echo', 'Host'] })
  const bridge = [TOOLWATCH_BIN, 'bridge']
  const env = { HOME: home, TOOLWATCH_HOME: home, TOOLWATCH_TOKEN: token }
  const direct = await connectClient(stack, { url: `${url}/mcp`, token })
  const bridged = await connectStdio(stack, bridge, env)
  const call = (client: BenchClient, name: string) => async (): Promise<number> =>
    (await calls({ name, pid, client, echoNames: [name], calls: 0 }, { count: 100 })).p50Ms
  const ready = (args: string[]) => async (): Promise<number> => {
    await using own = new AsyncDisposableStack()
    return await timed(() => connectStdio(own, args, env))
  }
  return {
    'A Call over HTTP': call(direct, 'mcp_echo'),
    'A Call through the bridge': call(bridged, 'mcp_echo'),
    'A Call to a Tool Host': call(direct, 'sdk_echo'),
    'Bare Node, to its first answer': ready(['-e', BARE_SERVER]),
    'The bridge, to its first answer': ready(bridge),
  }
}
