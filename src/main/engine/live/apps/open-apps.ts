import { LRUCache } from 'lru-cache'
import { isVisibleTo, uiOf } from '../../../../mcp/apps.ts'
import { type JsonObject, objectOf, parseObject } from '../../../../mcp/json.ts'
import type { AppPage, OpenedApp } from '../../../../shared/contract/apps.ts'
import type { Invoke, Output, ParsedInput } from '../../../../shared/contract/index.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import type { Agents } from '../../tenant/agents/agents.ts'
import type { SourceRecord } from '../../tenant/sources/source.ts'
import type { Sources } from '../../tenant/sources/sources.ts'
import { portOf } from '../../upstream/http/proxy.ts'
import { namesLoopback } from '../../upstream/reach.ts'
import { type AppReach, type Declaration, readDeclaration } from './declaration.ts'
import { pageIn } from './page.ts'
import { headersOf, policyOf } from './policy.ts'
import { APP_PATH, SANDBOX_PROXY } from './sandbox-proxy.ts'

export interface AppsDeps {
  sources: Sources
  agents: Agents
  invoke: Invoke
  address: () => string | undefined
}

interface OpenApp {
  source: string
  agent: string | undefined
  html: string
  declaration: Declaration
  reach: AppReach
  tools?: { revision: number; listed: JsonObject[] }
  running: number
}

/** A tab that is closed says nothing, so the App unused for longest makes way. */
const OPEN_APPS = 16
const REQUESTS_PER_APP = 32

/** The Apps that windows show. Each reaches its own Source, and only through here. */
export class OpenApps {
  readonly #deps: AppsDeps
  readonly #apps = new LRUCache<string, OpenApp>({ max: OPEN_APPS })

  constructor(deps: AppsDeps) {
    this.#deps = deps
  }

  async open({ uri, ...input }: ParsedInput<'apps.open'>): Promise<OpenedApp> {
    const { sources, agents } = this.#deps
    const source = sources.find(input.source)
    const agent = input.agent === undefined ? undefined : agents.find(input.agent).id
    if (!uri.startsWith('ui://'))
      throw new ToolwatchError('invalid_input', 'An App’s link must start with ui://.')
    const read = await this.#read(source.id, uri, {})
    if (read.result_json === null)
      throw new ToolwatchError('unavailable', read.error ?? 'The server gave no result.')
    const { html, content } = pageIn(read.result_json, uri)
    const declaring = objectOf(content._meta).ui ? content : await this.#listed(source.id, uri)
    const reach = this.#reachOf(source)
    const declaration = readDeclaration(uiOf(declaring), reach)
    const app = crypto.randomUUID()
    this.#apps.set(app, { source: source.id, agent, html, declaration, reach, running: 0 })
    const { wasm: _, ...shown } = declaration
    return { app, ...shown, policy: policyOf(declaration) }
  }

  page({ app, path, embedders }: ParsedInput<'apps.page'>): AppPage {
    const { html, declaration, reach } = this.#find(app)
    if (path !== '/' && path !== APP_PATH)
      throw new ToolwatchError('not_found', 'An App has no other page.')
    return {
      html: path === APP_PATH ? html : SANDBOX_PROXY,
      headers: headersOf(declaration, path === APP_PATH ? 'app' : 'proxy', embedders),
      domains: declaration.domains,
      allow_private_network: reach.privateNetwork,
    }
  }

  call({ app: id, ...call }: ParsedInput<'apps.call'>): Promise<Output<'apps.call'>> {
    return this.#running(id, async (app) => {
      const named = (await this.#toolsOf(app)).filter(({ name }) => name === call.tool)
      if (named.length === 0)
        throw new ToolwatchError('not_found', 'The App’s server lists no Tool of this name.')
      if (!named.every((tool) => isVisibleTo('app', tool)))
        throw new ToolwatchError('invalid_input', 'This Tool’s visibility does not include "app".')
      const { source, agent } = app
      return this.#deps.invoke('calls.run', { ...call, source, agent, ask: true })
    })
  }

  read({ app, uri, run_id }: ParsedInput<'apps.read'>): Promise<Output<'apps.read'>> {
    return this.#running(app, ({ source }) => this.#read(source, uri, { run_id, ask: true }))
  }

  close({ app }: ParsedInput<'apps.close'>): Output<'apps.close'> {
    this.#apps.delete(app)
    return {}
  }

  #find(id: string): OpenApp {
    const app = this.#apps.get(id)
    if (app) return app
    throw new ToolwatchError('not_found', 'This App is no longer open. Reload it.')
  }

  async #running<Result>(id: string, work: (app: OpenApp) => Promise<Result>): Promise<Result> {
    const app = this.#find(id)
    if (app.running >= REQUESTS_PER_APP) {
      const message = `An App can have at most ${REQUESTS_PER_APP} requests under way.`
      throw new ToolwatchError('unavailable', message)
    }
    app.running++
    return work(app).finally(() => app.running--)
  }

  #read(
    source: string,
    uri: string,
    run: { run_id?: string; ask?: boolean },
  ): Promise<Output<'apps.read'>> {
    const request = { method: 'resources/read', params_json: JSON.stringify({ uri }) } as const
    return this.#deps.invoke('playground.read', { source, ...request, ...run })
  }

  async #list(source: string, list: 'tools' | 'resources'): Promise<JsonObject[]> {
    const { entries_json: entries } = await this.#deps.invoke('playground.list', { source, list })
    return entries.map((entry) => parseObject(entry) ?? {})
  }

  /** A server may declare in its list what it leaves out of the contents, or list nothing. */
  async #listed(source: string, uri: string): Promise<JsonObject> {
    const resources = await this.#list(source, 'resources').catch(() => [])
    return resources.find((resource) => resource.uri === uri) ?? {}
  }

  /** The session's own list, since a server may offer a client with Apps more than the catalog has. */
  async #toolsOf(app: OpenApp): Promise<JsonObject[]> {
    const { source } = app
    const { lists_revision: revision } = await this.#deps.invoke('playground.state', { source })
    if (app.tools?.revision !== revision)
      app.tools = { revision, listed: await this.#list(source, 'tools') }
    return app.tools.listed
  }

  /** A command runs as the user already. A remote server's App gets no nearer than its server. */
  #reachOf({ target }: SourceRecord): AppReach {
    const privateNetwork = target?.type !== 'http' || target.allow_private_network
    const server = target?.type === 'http' && URL.parse(target.url)
    const own = URL.parse(this.#deps.address() ?? '')
    return {
      privateNetwork,
      loopback: privateNetwork || (server ? namesLoopback(server) : false),
      ownPort: own ? portOf(own) : undefined,
    }
  }
}
