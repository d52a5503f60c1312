import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { TOOLWATCH_BIN } from './cli.ts'

/**
 * The official client on a real `bridge --source`, as one window of a client app would run it.
 * `pid()` asks the test server behind it which process it is.
 */
export async function openClientWindow({ env, token, source, cwd, name = 'editor', args = [] }) {
  const client = new Client({ name, version: '1.2.3' })
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [
        TOOLWATCH_BIN,
        'bridge',
        '--source',
        source,
        ...(args.length > 0 ? ['--', ...args] : []),
      ],
      env: { ...env, TOOLWATCH_TOKEN: token },
      cwd,
    }),
  )
  return {
    client,
    close: () => client.close(),
    async pid() {
      const { content } = await client.callTool({ name: 'process' })
      return JSON.parse(content[0].text).pid
    },
  }
}
