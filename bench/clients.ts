/**
 * `node bench/clients.ts`, after a build: how soon the bridge answers `initialize` beside a bare
 * Node process, and how import, connect and backup grow.
 */
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout } from 'node:timers/promises'
import { installation } from '../src/main/paths.ts'
import { startRuntime } from '../src/main/server/runtime.ts'

const ROUNDS = 41
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: {
    protocolVersion: '2025-11-25',
    capabilities: {},
    clientInfo: { name: 'b', version: '1' },
  },
})

const scratch = mkdtempSync(join(tmpdir(), 'toolwatch-bench-'))
const home = join(scratch, 'data')
const places = { HOME: scratch, USERPROFILE: scratch }
const runtime = await startRuntime({ home, port: 0, startedBy: 'person', env: places })
const { invoke, core } = runtime.engine

async function untilFirstLine(args: string[], env: object, expected: string): Promise<number> {
  const start = performance.now()
  const child = spawn(process.execPath, args, { env: { ...places, ...env } })
  child.stdin.write(`${INITIALIZE}\n`)
  const line = String(await once(child.stdout, 'data'))
  const ms = performance.now() - start
  if (!line.includes(expected)) throw new Error(`Unexpected answer: ${line}`)
  child.stdin.end()
  await once(child, 'close')
  return ms
}

async function bridgeStart(): Promise<void> {
  const { token } = await invoke('agents.add', { name: 'Bench' })
  const env = { TOOLWATCH_HOME: home, TOOLWATCH_TOKEN: token }
  const bare: number[] = []
  const bridge: number[] = []
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await untilFirstLine(['-e', 'console.log("ready")'], {}, 'ready'))
    bridge.push(await untilFirstLine([installation().launcher, 'bridge'], env, 'serverInfo'))
  }
  for (const [label, rank] of Object.entries({ fastest: 0, median: ROUNDS >> 1 })) {
    const [floor = NaN, ours = NaN] = [bare, bridge].map((it) => it.toSorted((a, b) => a - b)[rank])
    const ratio = (ours / floor).toFixed(2)
    console.log(`bridge ready, ${label}: ${ours.toFixed(0)} ms, ${ratio}x bare Node`)
  }
}

async function timed<Result>(label: string, work: () => Promise<Result>): Promise<Result> {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  await setTimeout(5)
  const before = process.cpuUsage()
  const result = await work()
  const { user, system } = process.cpuUsage(before)
  await setTimeout(5)
  const [cpu, stall] = [(user + system) / 1e3, delay.max / 1e6].map((ms) => ms.toFixed(0))
  delay.disable()
  console.log(`${label}: ${cpu} ms of CPU, longest stall ${stall} ms`)
  return result
}

async function moveIn(count: number): Promise<void> {
  const entries = Array.from({ length: count }, (_, at) => [
    `server-${count}-${at}`,
    { command: 'server', args: [`--size=${count}`, `--number=${at}`], disabled: true },
  ])
  mkdirSync(join(scratch, '.cursor'), { recursive: true })
  const config = JSON.stringify({ mcpServers: Object.fromEntries(entries) }, null, 2)
  writeFileSync(join(scratch, '.cursor', 'mcp.json'), config)
  const { connections } = await timed(`preview ${count}`, () =>
    invoke('clients.previewImport', { places }),
  )
  const keys = connections.map(({ key }) => key)
  await timed(`import ${count}`, () => invoke('clients.import', { places, keys }))
  await timed(`connect ${count}`, () => invoke('clients.connect', { places, client: 'cursor' }))
  await invoke('clients.undo', { client: 'cursor' })
}

async function backUp(mebibytes: number): Promise<void> {
  const insert = core.db.prepare(
    'INSERT INTO payloads VALUES (NULL, 0, hex(randomblob(65536)), NULL)',
  )
  core.db.transaction(() => Array.from({ length: mebibytes * 8 }, () => insert.run()))()
  const file = join(scratch, 'backup.db')
  await timed(`backup of ${mebibytes} MiB`, () => invoke('backup.create', { file }))
}

try {
  await bridgeStart()
  for (const count of [10, 100, 1000]) await moveIn(count)
  await backUp(256)
} finally {
  await runtime.stop()
  rmSync(scratch, { recursive: true, force: true })
}
