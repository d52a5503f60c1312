import { mkdirSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { CreateMessageRequestSchema, ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import { TOOLWATCH_BIN } from './cli.ts'

/** The official example server, which asks questions and has prompts and resources. */
export const EVERYTHING_TARGET = {
  type: 'stdio',
  command: process.execPath,
  args: [
    fileURLToPath(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')),
  ],
}

/**
 * An SDK client that starts `bridge --source` in `folder`. Its model always says the same, and
 * `elicit` answers for its user. Close it when done.
 */
export async function answeringClient({ env, token, source, folder, elicit, name = 'editor' }) {
  mkdirSync(folder, { recursive: true })
  const client = new Client(
    { name, version: '2.1.3' },
    { capabilities: { elicitation: {}, sampling: {} } },
  )
  client.setRequestHandler(ElicitRequestSchema, elicit)
  client.setRequestHandler(CreateMessageRequestSchema, () => ({
    role: 'assistant',
    model: 'small-model',
    content: { type: 'text', text: 'Three orders are late.' },
  }))
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [TOOLWATCH_BIN, 'bridge', '--source', source],
      cwd: folder,
      env: { ...env, TOOLWATCH_TOKEN: token },
    }),
  )
  return client
}
