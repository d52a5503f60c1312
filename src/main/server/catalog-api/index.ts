import { Hono, type Context } from 'hono'
import type { z } from 'zod'
import type { Instant } from '../../../shared/domain.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../../shared/permissions.ts'
import type { Log } from '../../engine/base/log.ts'
import { signingKey } from '../../engine/tenant/api-tokens/signing-key.ts'
import { agentLists, type AgentListDeps } from './agent-list.ts'
import { sourceList, toolLists, type List } from './catalog-lists.ts'
import { cursorsFor } from './cursor.ts'
import { authenticator, type ProofDeps } from './dpop.ts'
import { openApiDocument } from './openapi.ts'
import { firstAfter, lastBuilt } from './order.ts'
import { ApiProblem } from './problem.ts'
import { ROUTES, type ApiBody, type Paging } from './schemas.ts'

interface CatalogApiDeps extends AgentListDeps, ProofDeps {
  log: Log
}

function pattern({ path }: { path: string }): string {
  return path.replaceAll(/\{(\w+)\}/g, ':$1')
}

function valid<Schema extends z.ZodType>(schema: Schema, values: object): z.output<Schema> {
  const result = schema.safeParse(values)
  if (result.success) return result.data
  const problems = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)
  throw new ApiProblem(422, problems.join('; '))
}

/** A repeated parameter stays a list, which no schema accepts. */
function queryOf(c: Context): object {
  const entries = Object.entries(c.req.queries())
  return Object.fromEntries(entries.map(([name, all]) => [name, all?.length === 1 ? all[0] : all]))
}

function createApp(deps: CatalogApiDeps): Hono {
  const authenticate = authenticator(deps)
  const toolList = toolLists(deps)
  const agentList = agentLists(deps)
  const { tenantId } = deps

  /** Resolves with the caller's permissions, which hold one of `anyOf`. */
  async function admit(
    c: Context,
    path: z.ZodType<{ tenant_id: string }>,
    anyOf: string[],
  ): Promise<string[]> {
    const { tenant_id, permissions } = await authenticate(c.req.raw)
    if (valid(path, c.req.param()).tenant_id !== tenantId || tenant_id !== tenantId) {
      throw new ApiProblem(403, 'The token is for another Tenant.')
    }
    if (anyOf.some((permission) => permissions.includes(permission))) return permissions
    throw new ApiProblem(403, `The token lacks the permission ${anyOf.join(' or ')}.`)
  }

  function pageOf<Item, Shown>(
    c: Context,
    { limit, cursor, ...filters }: Paging,
    listAt: (startedAt: Instant) => List<Item, Shown>,
  ): [items: Shown[], nextCursor: string | null] {
    // The path names the Tenant, the route and the Agent.
    const cursors = cursorsFor(signingKey(deps.home), [c.req.path, filters])
    const position = cursor === undefined ? undefined : cursors.read(cursor)
    const startedAt = position?.startedAt ?? deps.clock.now()
    const list = listAt(startedAt)
    const from = position ? firstAfter(list.sorted, position.after) : 0
    const page = list.sorted.slice(from, from + limit)
    const last = from + limit < list.sorted.length ? page.at(-1) : undefined
    c.header('Cache-Control', 'no-store')
    return [
      page.map(({ item }) => list.show(item)),
      last ? cursors.write({ after: last.key, startedAt }) : null,
    ]
  }

  const { listToolSources, listTools, listAgentTools } = ROUTES
  return new Hono()
    .on(['POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS'], '*', () => {
      throw new ApiProblem(405, 'The catalog API only reads.', { allow: 'GET, HEAD' })
    })
    .get('/openapi.json', (c) => c.json(openApiDocument(new URL(c.req.url).origin)))
    .get(pattern(listToolSources), async (c) => {
      await admit(c, listToolSources.parameters, [READ_CATALOG])
      const query = valid(listToolSources.query, queryOf(c))
      const [sources, next_cursor] = pageOf(c, query, () => sourceList(deps, query))
      return c.json({ sources, next_cursor } satisfies ApiBody<'listToolSources'>)
    })
    .get(pattern(listTools), async (c) => {
      await admit(c, listTools.parameters, [READ_CATALOG])
      const query = valid(listTools.query, queryOf(c))
      const [tools, next_cursor] = pageOf(c, query, () => toolList(query))
      return c.json({ tools, next_cursor } satisfies ApiBody<'listTools'>)
    })
    .get(pattern(listAgentTools), async (c) => {
      const agent_id = c.req.param('agent_id') ?? ''
      const permissions = await admit(c, listAgentTools.parameters, [
        READ_AGENTS,
        readAgent(agent_id),
      ])
      const query = valid(listAgentTools.query, queryOf(c))
      const agent = deps.agents.get(agent_id)
      if (agent?.removedAt !== null) {
        if (permissions.includes(READ_AGENTS)) throw new ApiProblem(404, 'There is no such Agent.')
        throw new ApiProblem(403, 'The token’s permission is for an Agent that is gone.')
      }
      const [tools, next_cursor] = pageOf(c, query, (pinned) => agentList(agent, query, pinned))
      return c.json({ agent_id, tools, next_cursor } satisfies ApiBody<'listAgentTools'>)
    })
    .notFound(() =>
      new ApiProblem(404, 'There is no such route; /openapi.json lists them.').toResponse(),
    )
    .onError((error) => {
      if (error instanceof ApiProblem) return error.toResponse()
      deps.log.error({ err: error }, 'A catalog API request failed')
      return new ApiProblem(500, 'Toolwatch could not answer; its log has the cause.').toResponse()
    })
}

export function catalogApi(
  deps: () => CatalogApiDeps,
): (request: Request) => Response | Promise<Response> {
  const cached = lastBuilt<Hono>()
  // Restoring a backup replaces the database, and all that was read from it.
  return (request) => cached([deps()], () => createApp(deps())).fetch(request)
}
