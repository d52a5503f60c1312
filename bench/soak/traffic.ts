import { ok } from 'node:assert/strict'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { MODERN_REVISION } from '../../src/mcp/eras.ts'
import type { TargetInput } from '../../src/shared/contract/target.ts'
import { KIB, MIB } from '../../src/shared/limits.ts'
import { startHttpServer, stdioServer } from '../../test/support/mcp-server/index.ts'
import { connectClient } from '../gateway/client.ts'
import { startUpstream } from '../gateway/contestants.ts'
import type { RunningToolwatch } from '../support/toolwatch.ts'

const REVISIONS = ['2025-11-25', MODERN_REVISION]

/** The first that divides a Call's number decides. They are primes, so each meets every Source. */
const FAULTS: [every: number, tool: string, values: object][] = [
  [4999, 'exit', {}],
  [1999, 'hold', {}],
  [499, 'progress', { hold: true }],
  [211, 'absent', {}],
  [101, 'fail', { code: -32000 }],
  [53, 'fail', {}],
  [47, 'echo', {}],
]
const SIZES: [every: number, bytes: number][] = [
  [2003, MIB],
  [199, 64 * KIB],
  [11, 4 * KIB],
  [1, 200],
]

export interface Traffic {
  sources: string[]
  /** Makes Call number `at`, and says whether it succeeded. Throws on a wrong answer. */
  call: (at: number) => Promise<boolean>
  /** What a server that was restarted does. */
  forgetSessions: () => void
}

function pick<Item>(items: Item[], at: number): Item {
  const item = items[at % items.length]
  ok(item)
  return item
}

/** For each era and transport, a fast server for the bulk and a test server for the faults. */
export async function startTraffic(
  stack: AsyncDisposableStack,
  { invoke, url }: RunningToolwatch,
): Promise<Traffic> {
  const [plain, faulty]: [string[], string[]] = [[], []]
  const servers: Awaited<ReturnType<typeof startHttpServer>>[] = []
  async function add(names: string[], target: TargetInput): Promise<void> {
    const name = `${names === plain ? 'plain' : 'faulty'}${names.length}`
    const timeout_seconds = names === plain ? 60 : 0.5
    ok((await invoke('sources.add', { name, target, timeout_seconds })).last_check?.ok)
    names.push(name)
  }
  for (const revision of REVISIONS) {
    for (const transport of ['http', 'stdio'] as const) {
      const up = await startUpstream(stack, transport, { revision })
      await add(plain, 'url' in up ? { type: 'http', url: up.url } : { type: 'stdio', ...up })
    }
    const server = await startHttpServer({ revision, sessions: true, replies: 'sse' })
    stack.defer(server.close)
    servers.push(server)
    await add(faulty, { type: 'http', url: server.url })
    await add(faulty, { type: 'stdio', ...stdioServer({ revision }) })
  }
  const sources = [...plain, ...faulty]
  const { token } = await invoke('agents.add', { name: 'soak', sources })
  const clients = await Promise.all(
    [false, true].map((modern) => connectClient(stack, { url: `${url}/mcp`, token, modern })),
  )
  // The SDK cancels as each era wants it: by a notification, or by closing the stream.
  const cancellers = await Promise.all(
    (['legacy', 'auto'] as const).map(async (mode) => {
      const client = new Client({ name: 'soak', version: '1' }, { versionNegotiation: { mode } })
      const requestInit = { headers: { authorization: `Bearer ${token}` } }
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }),
      )
      stack.defer(() => client.close())
      return client
    }),
  )

  async function call(at: number): Promise<boolean> {
    const client = pick(clients, at >> 2)
    const [, tool = 'echo', values] = FAULTS.find(([every]) => at % every === 0) ?? []
    const name = `mcp_${pick(values ? faulty : plain, at)}_${tool}`
    if (tool === 'progress') {
      const stop = new AbortController()
      const options = { signal: stop.signal, onprogress: () => stop.abort() }
      await pick(cancellers, at >> 2)
        .callTool({ name, arguments: { ...values } }, options)
        .catch((error: unknown) => ok(stop.signal.aborted, String(error)))
      return false
    }
    const bytes = SIZES.find(([every]) => at % every === 0)?.[1] ?? 0
    const text = `Call ${at} of the soak. `.padEnd(values ? 0 : bytes, 'Ordinary words follow. ')
    const _meta = at % 3 === 0 ? { progressToken: at } : undefined
    const { result } = await client.request('tools/call', {
      name,
      arguments: { text, ...values },
      _meta,
    })
    if (tool === 'absent') ok(!result)
    else ok(result?.content, `${name} gave no result`)
    if (!result || 'isError' in result) return false
    ok(
      result.content?.[0]?.text === (values ? JSON.stringify({ text }) : text),
      `${name} answered wrongly`,
    )
    return true
  }

  return { sources, call, forgetSessions: () => servers.forEach((one) => one.forgetSessions()) }
}
