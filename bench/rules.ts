// Times naming, judging, diffs, fit and search at the usual size and far above it.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { judgeCatalog } from '../src/main/engine/compatibility/index.ts'
import { createEngine } from '../src/main/engine/index.ts'
import { assignModelNames } from '../src/main/engine/naming/index.ts'
import type { JsonObject } from '../src/shared/json.ts'
import { startHttpServer } from '../test/support/mcp-server/index.ts'

const VERBS = ['get', 'list', 'create', 'update', 'delete', 'search', 'export', 'archive']
const NOUNS = ['Invoice', 'Ticket', 'Contact', 'Deployment', 'Branch', 'Channel', 'Report']

/** About 700 bytes, so that 4,096 stay within a Check's limit. */
function definition(at: number, source: number, required = ['id']): JsonObject & { name: string } {
  const [verb, noun] = [VERBS[at % VERBS.length], NOUNS[at % NOUNS.length]]
  const text = (about: string): object => ({
    type: 'string',
    description: `The ${about} of the ${noun}.`,
  })
  return {
    name: `${verb}${noun}${at}`,
    description: `Lets you ${verb} one ${noun} of workspace ${source}, and returns all that is known about it.`,
    inputSchema: {
      type: 'object',
      properties: {
        id: text('identifier'),
        owner: text('owner'),
        state: { type: 'string', enum: ['open', 'closed', 'all'] },
        labels: { type: 'array', items: text('label') },
        page: { type: 'object', properties: { size: { type: 'integer', maximum: 100 } } },
      },
      required,
    },
  }
}

const range = (length: number): number[] => Array.from({ length }, (_, at) => at)
const rows: Record<string, object> = {}

/** CPU time is steadier than the clock on a busy machine. A stall is CPU time without a yield. */
async function time(label: string, work: () => unknown): Promise<void> {
  const ms = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000
  const [start, startAll] = [ms(process.threadCpuUsage()), ms(process.cpuUsage())]
  let [last, stall] = [start, 0]
  const tick = (): void => {
    const now = ms(process.threadCpuUsage())
    stall = Math.max(stall, now - last)
    last = now
  }
  const timer = setInterval(tick, 1)
  await work()
  clearInterval(timer)
  tick()
  rows[label] = {
    'CPU ms': Math.round(last - start),
    'all threads': Math.round(ms(process.cpuUsage()) - startAll),
    'longest stall': Math.round(stall),
  }
}

for (const [label, nameOf] of [
  ['distinct', (at: number) => `getThing${at}`],
  ['each in 100 Sources', (at: number) => `getThing${at % 200}`],
  ['all colliding', (at: number) => String.fromCodePoint(0x4e00 + (at % 200))],
] as const) {
  const tools = range(20_000).map((at) => {
    const source = `Source ${Math.floor(at / 200)}`
    return { kind: 'mcp' as const, sourceId: source, sourceName: source, nativeName: nameOf(at) }
  })
  assignModelNames(tools)
  await time(`name 20,000, ${label}`, () => assignModelNames(tools))
}

for (const count of [4096, 20_000]) {
  const listed = range(count)
    .map((at) => definition(at, 0))
    .map((tool) => ({ name: tool.name, json: JSON.stringify(tool) }))
  const context = { contract: 'strict', transport: 'http', protocolVersion: '2025-11-25' } as const
  await time(`judge ${count}`, () => judgeCatalog(listed, context))
}

const home = mkdtempSync(join(tmpdir(), 'toolwatch-bench-'))
const engine = createEngine({ home, scheduled: false })
const server = await startHttpServer({})
const { invoke, core } = engine
for (const at of range(5)) {
  server.setTools(range(4096).map((tool) => definition(tool, at)))
  await invoke('sources.add', {
    name: `s${at}`,
    muted: true,
    target: { type: 'http', url: server.url },
  })
}
const source = 's4'
for (const [label, changed] of [
  ['one', 1],
  ['all', 4096],
] as const) {
  server.setTools(range(4096).map((at) => definition(at, 4, at < changed ? ['id', label] : ['id'])))
  await invoke('sources.check', { source })
  await time(`diff 4,096, ${label} changed`, () => invoke('history.diff', { source }))
}
await time('impact among 20,480', () => invoke('history.impact', { source }))
await time('fit 20,480, first', () => invoke('fit.report', {}))
await time('fit 20,480, again', () => invoke('fit.report', {}))
const all = core.catalog.all()
for (const tools of [all.slice(0, 400), all]) {
  for (const turn of ['first', 'again']) {
    await time(`search ${tools.length}, ${turn}`, () =>
      core.search.find(tools, 'remove a closed ticket', 5),
    )
  }
}
console.table(rows)
await Promise.all([engine.close(), server.close()])
rmSync(home, { recursive: true })
