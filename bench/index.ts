/** `npm run bench [-- PART…]`. Linux only: it reads /proc, and keeps the peers off the network. */
import { execFileSync, spawnSync } from 'node:child_process'
import { availableParallelism, cpus, networkInterfaces } from 'node:os'
import { printTargets, type Target } from './support/figures.ts'
import { installPeers } from './support/peers.ts'

type Part = () => Promise<Target[]>

const PARTS: Record<string, Part> = {
  http: async () => (await import('./gateway/index.ts')).overHttp(),
  stdio: async () => (await import('./gateway/index.ts')).overStdio(),
  list: async () => (await import('./gateway/index.ts')).listing(),
  matrix: async () => (await import('./gateway/matrix.ts')).matrix(),
}

const asked = process.argv.slice(2)
const unknown = asked.find((name) => !(name in PARTS))
if (unknown)
  throw new Error(`There is no part "${unknown}". The parts are ${Object.keys(PARTS).join(', ')}.`)

if (process.env.BENCH_ISOLATED) {
  execFileSync('ip', ['link', 'set', 'lo', 'up'])
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo'))
    throw new Error('The network namespace is not empty.')
  console.log(
    `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}`,
  )
  const targets: Target[] = []
  for (const [name, run] of Object.entries(PARTS)) {
    if (asked.length === 0 || asked.includes(name)) targets.push(...(await run()))
  }
  if (targets.length > 0) printTargets(targets)
} else {
  installPeers()
  // Some peers contact a marketplace, or listen on every interface. Here there is only loopback.
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user']
  const command = ['--net', ...asRoot, process.execPath, import.meta.filename, ...asked]
  const { status } = spawnSync('unshare', command, {
    stdio: 'inherit',
    env: { ...process.env, BENCH_ISOLATED: '1' },
  })
  process.exitCode = status ?? 1
}
