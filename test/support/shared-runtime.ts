import { startRuntime } from '../../src/main/server/runtime.ts'
import { testCli, TOOLWATCH_BIN } from './cli.ts'
import { memoryKeychain } from './engine.ts'

/**
 * The engine and its port on the real clock, for the tests of one file to share. Call `close()`
 * when they are done.
 */
export async function sharedRuntime() {
  const cli = testCli({ env: { TOOLWATCH_PORT: '0' } })
  const runtime = await startRuntime({
    home: cli.home,
    port: 0,
    startedBy: 'person',
    keychain: memoryKeychain(),
    env: { PATH: process.env.PATH, HOME: cli.scratch },
    shellEnv: () => Promise.resolve({}),
  })
  const invoke = (name, input = {}) => runtime.engine.invoke(name, input)
  return {
    url: runtime.url,
    scratch: cli.scratch,
    invoke,
    /** Adds a Connection under the extended contract, whose first Check has to pass. */
    async addSource(name, target, settings = {}) {
      const source = await invoke('sources.add', {
        name,
        target,
        contract: 'extended',
        ...settings,
      })
      if (source.freshness !== 'active') throw new Error(`No catalog: ${JSON.stringify(source)}`)
    },
    /** How a client reaches the endpoint of `source`, or the combined one, in each way. */
    endpoint: (token, source) => ({
      http: {
        url: `${runtime.url}/mcp${source ? `/${source}` : ''}`,
        headers: { authorization: `Bearer ${token}` },
      },
      bridge: {
        command: process.execPath,
        args: [TOOLWATCH_BIN, 'bridge', ...(source ? ['--source', source] : [])],
        env: { ...cli.env, TOOLWATCH_TOKEN: token },
      },
    }),
    async close() {
      await runtime.stop()
      await cli.close()
    },
  }
}
