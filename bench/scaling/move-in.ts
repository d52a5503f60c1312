import { equal } from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createEngine } from '../../src/main/engine/index.ts'
import { scratchFolder } from '../support/processes.ts'
import { timing, type Works } from './compare.ts'

/** The servers are disabled, so that nothing is started. */
export function clientConfig(count: number): string {
  const servers = Array.from({ length: count }, (_, at) => [
    `server-${at}`,
    { command: 'server', args: [`--number=${at}`], disabled: true },
  ])
  return JSON.stringify({ mcpServers: Object.fromEntries(servers) }, null, 2)
}

/** Each can run once, and in this order. */
export function moveInWorks(stack: AsyncDisposableStack, count: number): Works {
  const places = { HOME: scratchFolder(stack) }
  mkdirSync(join(places.HOME, '.cursor'))
  writeFileSync(join(places.HOME, '.cursor', 'mcp.json'), clientConfig(count))
  const engine = createEngine({ home: scratchFolder(stack), scheduled: false, env: places })
  stack.defer(() => engine.close())
  const { invoke } = engine
  let keys: string[] = []
  return timing({
    async Preview() {
      keys = (await invoke('clients.previewImport', { places })).connections.map(({ key }) => key)
    },
    async Import() {
      const { connections } = await invoke('clients.import', { places, keys })
      equal(connections.filter(({ imported }) => imported).length, count)
    },
    async Connect() {
      equal((await invoke('clients.connect', { places, client: 'cursor' })).servers.length, count)
    },
  })
}
