import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Engine } from '../../src/main/engine/index.ts'
import { CLIENT_IDS } from '../../src/shared/client-ids.ts'
import type { Instant } from '../../src/shared/domain.ts'
import { definitionOf, textResult } from './tools.ts'
import type { DemoTool } from './tools.ts'

export interface DemoSource {
  id: string
  name: string
  file: string
  tools: DemoTool[]
  /** The compatible Tools, as they are named and stored now. */
  callable: { tool: DemoTool; modelName: string; definitionId: number }[]
  state: 'allowing' | 'blocking' | 'off'
  downSince: Instant | undefined
  /** The row of its last real Check, which the scheduled ones repeat. */
  checkId: number
}

export interface DemoAgent {
  id: string
  share: number
  sources: DemoSource[]
}

/** Changes Sources and Agents through the real engine, so that history is stored as in use. */
export class World {
  readonly sources: DemoSource[] = []
  readonly agents = new Map<string, DemoAgent>()
  readonly engine: Engine
  readonly #folder: string

  constructor(engine: Engine) {
    this.engine = engine
    this.#folder = join(engine.services().home, 'servers')
    mkdirSync(this.#folder)
    copyFileSync(join(import.meta.dirname, 'server.js'), join(this.#folder, 'server.mjs'))
  }

  source(name: string): DemoSource {
    const found = this.sources.find((source) => source.name === name)
    if (!found) throw new Error(`The demo has no Source named ${name}.`)
    return found
  }

  async addSource(name: string, tools: DemoTool[]): Promise<void> {
    const file = `${name.toLowerCase().replaceAll(' ', '-')}.json`
    this.#publish({ name, file, tools })
    const target = {
      type: 'stdio' as const,
      command: process.execPath,
      args: ['server.mjs', file],
      cwd: this.#folder,
    }
    const added = await this.engine.invoke('sources.add', { name, target })
    if (!added.last_check?.ok) throw new Error(`${name}: ${added.last_check?.failure?.message}`)
    const [id, checkId] = [added.source_id, this.#lastCheckId()]
    this.sources.push({
      id,
      name,
      file,
      tools,
      callable: [],
      state: 'allowing',
      downSince: undefined,
      checkId,
    })
  }

  async addAgent(name: string, share: number, sources: string[]): Promise<void> {
    const client = CLIENT_IDS.find((known) => known === name.toLowerCase().replace(' ', '-'))
    const { id } = await this.engine.invoke('agents.add', { name, sources, client })
    this.agents.set(name, { id, share, sources: sources.map((source) => this.source(source)) })
  }

  async assign(agent: string, source: string): Promise<void> {
    await this.engine.invoke('agents.assign', { agent, sources: [source] })
    this.agents.get(agent)?.sources.push(this.source(source))
  }

  async rename(name: string, newName: string): Promise<void> {
    await this.engine.invoke('sources.update', { source: name, name: newName })
    this.source(name).name = newName
  }

  async setCallsAllowed(name: string, allowed: boolean): Promise<void> {
    await this.engine.invoke('sources.update', { source: name, calls_allowed: allowed })
    this.source(name).state = allowed ? 'allowing' : 'blocking'
  }

  async remove(name: string): Promise<void> {
    await this.engine.invoke('sources.remove', { source: name })
    this.source(name).state = 'off'
  }

  /** Serves other Tools, or with `down` dies with that message, and has the engine find out. */
  async serve(name: string, change: { tools?: DemoTool[]; down?: string }): Promise<void> {
    const source = this.source(name)
    source.tools = change.tools ?? source.tools
    source.downSince = change.down === undefined ? undefined : this.engine.services().clock.now()
    this.#publish({ ...source, down: change.down })
    await this.engine.invoke('sources.restart', { source: source.id })
    source.checkId = this.#lastCheckId()
  }

  /** Reads the model names again: a change to one Source can rename the Tools of another. */
  refreshNames(): void {
    const { catalog, sources } = this.engine.services()
    for (const source of this.sources) {
      const entries = catalog.toolsOf(sources.find(source.id))
      source.callable = source.tools.flatMap((tool) => {
        const entry = entries.get(tool.name)
        const modelName = entry && catalog.nameOf(entry)?.name
        return entry && modelName ? { tool, modelName, definitionId: entry.definitionId } : []
      })
    }
  }

  #publish({
    name,
    file,
    tools,
    down,
  }: Pick<DemoSource, 'name' | 'file' | 'tools'> & { down?: string }): void {
    const results = Object.fromEntries(tools.map((tool) => [tool.name, textResult(tool.result)]))
    writeFileSync(
      join(this.#folder, file),
      JSON.stringify({ name, down, tools: tools.map(definitionOf), results }),
    )
  }

  #lastCheckId(): number {
    return (
      this.engine.services().db.prepare<[], number>('SELECT max(id) FROM checks').pluck().get() ?? 0
    )
  }
}
