import { equal } from 'node:assert/strict'
import { createEngine } from '../../src/main/engine/index.ts'
import { judgeCatalog } from '../../src/main/engine/tenant/compatibility/index.ts'
import { assignModelNames } from '../../src/main/engine/tenant/naming/index.ts'
import type { JsonObject } from '../../src/mcp/json.ts'
import { startHttpServer } from '../../test/support/mcp-server/index.ts'
import { scratchFolder } from '../support/processes.ts'
import { timing, type Works } from './compare.ts'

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

function naming(count: number, nameOf: (at: number) => string): () => void {
  const tools = range(count).map((at) => {
    const source = `Source ${Math.floor(at / 200)}`
    return { kind: 'mcp' as const, sourceId: source, sourceName: source, nativeName: nameOf(at) }
  })
  return () => equal(new Set(assignModelNames(tools).map(({ name }) => name)).size, count)
}

/** At ten times the usual size: 20,000 Tools in all, and two catalogs of 4,096 to compare. */
export async function ruleWorks(stack: AsyncDisposableStack, scale: number): Promise<Works> {
  const [count, catalogSize] = [2000 * scale, Math.round(409.6 * scale)]
  const listed = range(count)
    .map((at) => definition(at, 0))
    .map((tool) => ({ name: tool.name, json: JSON.stringify(tool) }))
  const context = { contract: 'strict', transport: 'http', protocolVersion: '2025-11-25' } as const

  const engine = createEngine({ home: scratchFolder(stack), scheduled: false })
  const server = await startHttpServer({})
  stack.defer(() => engine.close().then(server.close))
  const { invoke } = engine
  const { catalog, search } = engine.services()
  const source = 'Changing'
  server.setTools(range(catalogSize).map((at) => definition(at, 0)))
  await invoke('sources.add', {
    name: source,
    muted: true,
    target: { type: 'http', url: server.url },
  })
  let version = 0

  return timing({
    'Name Tools': naming(count, (at) => `getThing${at}`),
    'Name Tools that every Source has': naming(count, (at) => `getThing${at % 200}`),
    'Name Tools that all collide': naming(count, (at) => String.fromCodePoint(0x4e00 + (at % 200))),
    'Judge Tools': async () =>
      equal(
        (await judgeCatalog(listed, context)).filter(({ reasons }) => reasons.length === 0).length,
        count,
      ),
    async 'Check a catalog that has changed throughout'() {
      const required = ['id', `field${++version}`]
      server.setTools(range(catalogSize).map((at) => definition(at, 0, required)))
      equal((await invoke('sources.check', { source })).tool_count, catalogSize)
    },
    'Diff it': async () =>
      equal((await invoke('history.diff', { source })).tools.length, catalogSize),
    'Its fit': () => invoke('fit.report', {}),
    'Search it as an Agent': async () =>
      equal((await search.find(catalog.all(), 'remove a closed ticket', 5)).length, 5),
  })
}
