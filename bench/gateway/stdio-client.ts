import { ok } from 'node:assert/strict'
import { createInterface } from 'node:readline'
import { startNode } from '../support/processes.ts'
import { type BenchClient, CLIENT_INFO } from './client.ts'

/** Starts a stdio server and shakes hands with it. One request at a time. */
export async function connectStdio(
  stack: AsyncDisposableStack,
  args: string[],
  env: Record<string, string>,
  protocolVersion = '2025-06-18',
): Promise<BenchClient> {
  const { stdin, stdout } = startNode(stack, args, env)
  ok(stdin && stdout)
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]()
  const send = (message: object): boolean =>
    stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let id = 0
  const request: BenchClient['request'] = async (method, params) => {
    send({ id: ++id, method, params })
    for (;;) {
      const message = JSON.parse(String((await lines.next()).value)) as object
      if (!('method' in message)) return message
    }
  }
  const hello = { protocolVersion, capabilities: {}, clientInfo: CLIENT_INFO, _meta: undefined }
  ok((await request('initialize', hello)).result)
  send({ method: 'notifications/initialized' })
  return { request }
}
