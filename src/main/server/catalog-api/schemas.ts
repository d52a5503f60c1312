import { z } from 'zod'
import { catalogSource } from '../../../shared/contract/sources.ts'
import { catalogTool } from '../../../shared/contract/tools.ts'
import { SOURCE_KINDS } from '../../../shared/domain.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../../shared/permissions.ts'

const id = z.string().regex(/^[\w-]{1,128}$/, 'Expected an id')

function wholeNumber(max: number, usual: number): z.ZodType<number> {
  const digitsAsNumber = (text: unknown): unknown =>
    /^\d+$/.test(String(text)) ? Number(text) : text
  return z.preprocess(digitsAsNumber, z.int().min(1).max(max)).default(usual)
}

const tenantPath = z.object({ tenant_id: id })
const freshness = z.enum(['active', 'expired', 'all'])
const source_kind = z.enum(SOURCE_KINDS).optional()

const paging = z.object({
  limit: wholeNumber(500, 100),
  cursor: z.string().optional().describe('The next_cursor of the page before, unchanged.'),
})
export type Paging = z.output<typeof paging>

const page = z.object({ next_cursor: z.string().nullable().describe('Null on the last page.') })

/** The routes read these schemas, and so does the OpenAPI document. */
export const ROUTES = {
  listToolSources: {
    path: '/tenants/{tenant_id}/tool-sources',
    summary: 'The state of each Source',
    permission: READ_CATALOG,
    parameters: tenantPath,
    query: paging.extend({ source_kind }),
    response: z.object({ sources: z.array(catalogSource), ...page.shape }),
  },
  listTools: {
    path: '/tenants/{tenant_id}/tool-sources/tools',
    summary: 'Every retained Tool',
    permission: READ_CATALOG,
    parameters: tenantPath,
    query: paging.extend({
      source_kind,
      source_id: id.optional(),
      freshness: freshness.default('all'),
    }),
    response: z.object({ tools: z.array(catalogTool), ...page.shape }),
  },
  listAgentTools: {
    path: '/tenants/{tenant_id}/agents/{agent_id}/tools',
    summary: 'The compatible Tools of an Agent’s Sources, offered ones first',
    permission: `${READ_AGENTS} or ${readAgent('AGENT_ID')}`,
    parameters: tenantPath.extend({ agent_id: id }),
    query: paging.extend({
      order_by_name: z.enum(['native', 'model']),
      freshness: freshness.default('active'),
      expired_within_days: wholeNumber(30, 7),
    }),
    response: z.object({ agent_id: z.string(), tools: z.array(catalogTool), ...page.shape }),
  },
}

export type RouteName = keyof typeof ROUTES
export type Filters<Name extends RouteName> = Omit<
  z.output<(typeof ROUTES)[Name]['query']>,
  keyof Paging
>
export type ApiBody<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['response']>
