import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Invoke, OperationAnswer } from '../../src/shared/contract/index.ts'
import { eventually, ROOT, scratchFolder, startNode } from './processes.ts'

export const TOOLWATCH_BIN = join(ROOT, 'bin/toolwatch.js')

/** A credential for each of 100 Sources, as variables, so that no keychain is needed. */
export const BENCH_KEYS = Object.fromEntries(
  Array.from({ length: 100 }, (_, at) => [`BENCH_KEY_${at}`, randomUUID()]),
)

export interface RunningToolwatch {
  home: string
  url: string
  pid: number
  invoke: Invoke
}

/** The engine that runs on `home`, once it listens. */
export async function engineAt(home: string): Promise<RunningToolwatch> {
  const { url, token, pid } = await eventually(() =>
    Promise.resolve(
      JSON.parse(readFileSync(join(home, 'engine.json'), 'utf8')) as {
        url: string
        token: string
        pid: number
      },
    ),
  )
  async function invoke(name: string, input: unknown): Promise<unknown> {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }
    const response = await fetch(`${url}/admin/invoke/${name}`, {
      method: 'POST',
      headers,
      body: JSON.stringify(input),
    })
    const reply = (await response.json()) as OperationAnswer
    if ('error' in reply) throw new Error(`${name}: ${reply.error.message}`)
    return reply.result
  }
  return { home, url, pid, invoke: invoke as Invoke }
}

/** The built `toolwatch serve`, on a scratch folder unless one is given. */
export function startToolwatch(
  stack: AsyncDisposableStack,
  home: string = scratchFolder(stack),
): Promise<RunningToolwatch> {
  const nodeOptions = process.env.BENCH_NODE_OPTIONS?.split(' ') ?? []
  startNode(stack, [...nodeOptions, TOOLWATCH_BIN, 'serve', '--port', '0'], {
    TOOLWATCH_HOME: home,
    ...BENCH_KEYS,
  })
  return engineAt(home)
}
