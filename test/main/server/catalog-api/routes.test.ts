import * as oauth from 'oauth4webapi'
import { describe, expect, test } from 'vitest'
import { openApiDocument } from '../../../../src/main/server/catalog-api/openapi.ts'
import { DAY, MINUTE } from '../../../../src/shared/time.ts'
import { fakeClock } from '../../../support/fake-clock.ts'
import { addServer } from '../../../support/gateway.ts'
import { tool } from '../../../support/mcp-server/index.ts'
import { send, testRuntime } from '../../../support/runtime.ts'
import { apiCaller } from './caller.ts'

const natives = (tools) => tools.map((one) => one.native_tool_name)

/** CRM and Shop, both held by one Agent, and a Tool Host that never ran. */
async function tenant() {
  const runtime = await testRuntime({ clock: fakeClock(Date.parse('2026-09-14T10:00:00Z')) })
  const crm = await addServer(runtime, 'CRM Production', {
    tools: [
      tool('search_contacts', { description: 'Search contacts' }),
      tool('update'),
      { name: 'broken', inputSchema: {} },
    ],
  })
  const shop = await addServer(runtime, 'Shop', { tools: [tool('Total'), tool('update')] })
  await runtime.invoke('hosts.add', { name: 'Orders' })
  const agent = await runtime.invoke('agents.add', {
    name: 'Bot',
    sources: ['CRM Production', 'Shop'],
  })
  const ofAgent = `/agents/${agent.id}/tools?order_by_name=native`
  return { runtime, crm, shop, agent, ofAgent, api: await apiCaller(runtime) }
}

describe('the answers', () => {
  test('an Agent’s Tool has exactly the documented fields', async () => {
    const { runtime, crm, agent, ofAgent, api } = await tenant()
    await runtime.invoke('agents.unassign', { agent: agent.id, sources: ['Shop'] })
    expect((await api.get(`${ofAgent}&freshness=active&limit=1`)).body).toEqual({
      agent_id: agent.id,
      tools: [
        {
          source_kind: 'mcp',
          source_id: crm.source.source_id,
          source_name: 'CRM Production',
          native_tool_name: 'search_contacts',
          model_tool_name: 'mcp_search_contacts',
          description: 'Search contacts',
          reasons: [],
          freshness: 'active',
          last_observed_at: '2026-09-14T10:00:00.000Z',
          expires_at: '2026-09-14T10:07:00.000Z',
        },
      ],
      next_cursor: expect.any(String),
    })
  })

  test('Sources are listed with their state, by kind if asked', async () => {
    const { api } = await tenant()
    expect(await api.all('/tool-sources?limit=1')).toHaveLength(3)
    expect((await api.get('/tool-sources?source_kind=sdk')).body).toEqual({
      sources: [
        {
          source_kind: 'sdk',
          source_id: expect.any(String),
          source_name: 'Orders',
          freshness: 'not_observed',
          last_observed_at: null,
          expires_at: null,
          assigned_agent_count: 0,
          retained_tool_count: 0,
        },
      ],
      next_cursor: null,
    })
  })

  test('retained Tools include incompatible and expired ones, unless filtered', async () => {
    const { runtime, crm, api } = await tenant()
    runtime.clock.jump(7 * MINUTE)
    await runtime.invoke('sources.check', { source: 'Shop' })
    const listed = (query) => api.all(`/tool-sources/tools?limit=2&${query}`)
    expect(await listed('')).toHaveLength(5)
    expect(natives(await listed('freshness=active'))).toEqual(['Total', 'update'])
    expect(await listed('source_kind=sdk')).toEqual([])
    const [broken, ...rest] = await listed(`freshness=expired&source_id=${crm.source.source_id}`)
    expect(broken).toMatchObject({
      model_tool_name: null,
      reasons: ['invalid_input_schema'],
      freshness: 'expired',
    })
    expect(['description' in broken, rest.length]).toEqual([false, 2])
  })

  test('an Agent’s Tools come offered first, each part in the requested name order', async () => {
    const { runtime, agent, ofAgent, api } = await tenant()
    expect(natives(await api.all(`${ofAgent}&limit=1`))).toEqual([
      'Total',
      'search_contacts',
      'update',
      'update',
    ])
    await runtime.invoke('sources.update', { source: 'CRM Production', calls_allowed: false })
    const byModel = await api.all(`/agents/${agent.id}/tools?order_by_name=model&limit=1`)
    expect(byModel.map((one) => one.model_tool_name)).toEqual([
      'mcp_shop_update',
      'mcp_total',
      'mcp_crm_production_update',
      'mcp_search_contacts',
    ])
  })

  test('the order by model name follows a Source’s new name', async () => {
    const { runtime, agent, api } = await tenant()
    const names = async () =>
      (await api.all(`/agents/${agent.id}/tools?order_by_name=model`)).map(
        (one) => one.model_tool_name,
      )
    // No Check follows the rename of a disabled Source.
    await runtime.invoke('sources.update', { source: 'CRM Production', enabled: false })
    expect((await names())[2]).toBe('mcp_crm_production_update')
    await runtime.invoke('sources.update', { source: 'CRM Production', name: 'Zebra' })
    expect(await names()).toEqual([
      'mcp_shop_update',
      'mcp_total',
      'mcp_search_contacts',
      'mcp_zebra_update',
    ])
  })

  test('an Agent’s expired Tools are listed on request, within expired_within_days', async () => {
    const { runtime, ofAgent } = await tenant()
    runtime.clock.jump(7 * MINUTE + 7 * DAY)
    await runtime.invoke('sources.check', { source: 'Shop' })
    const api = await apiCaller(runtime)
    const listed = async (query) => natives(await api.all(ofAgent + query))
    expect(await listed('')).toEqual(['Total', 'update'])
    expect(await listed('&freshness=all')).toEqual(['Total', 'update', 'search_contacts', 'update'])
    expect(await listed('&freshness=expired')).toEqual(['search_contacts', 'update'])
    runtime.clock.jump(1)
    expect(await listed('&freshness=expired')).toEqual([])
    expect(await listed('&freshness=expired&expired_within_days=30')).toHaveLength(2)
  })

  test('every page of an Agent’s list judges freshness at the first page’s instant', async () => {
    const { runtime, ofAgent, api } = await tenant()
    const tools = await api.all(`${ofAgent}&limit=1`, async () => {
      runtime.clock.jump(10 * MINUTE)
      await runtime.invoke('sources.check', { source: 'Shop' })
    })
    expect(tools.map(({ freshness }) => freshness)).toEqual(Array(4).fill('active'))
    expect(await api.all(ofAgent)).toHaveLength(2)
  })

  test('a Source that recovers between pages is not skipped', async () => {
    const { runtime, ofAgent, api } = await tenant()
    runtime.clock.jump(10 * MINUTE)
    const tools = await api.all(`${ofAgent}&freshness=all&limit=1`, async () => {
      runtime.clock.jump(1)
      await runtime.invoke('sources.check', { source: 'CRM Production' })
    })
    expect(natives(tools)).toEqual(['Total', 'search_contacts', 'update', 'update'])
  })

  test('oauth4webapi pages through every route', async () => {
    const { runtime, ofAgent, api } = await tenant()
    const skew = { [oauth.clockSkew]: Math.round((runtime.clock.now() - Date.now()) / 1000) }
    const options = { DPoP: oauth.DPoP(skew, api.keys), [oauth.allowInsecureRequests]: true }
    const counts = []
    for (const path of [
      '/tool-sources?limit=2',
      '/tool-sources/tools?limit=2',
      `${ofAgent}&limit=2`,
    ]) {
      const url = new URL(api.base + path)
      do {
        const response = await oauth.protectedResourceRequest(
          api.token,
          'GET',
          url,
          undefined,
          undefined,
          options,
        )
        const page = await response.json()
        counts.push((page.sources ?? page.tools).length)
        url.searchParams.set('cursor', page.next_cursor ?? '')
      } while (url.searchParams.get('cursor'))
    }
    expect(counts).toEqual([2, 1, 2, 2, 1, 2, 2])
  })

  test('the OpenAPI document needs no credential', async () => {
    const { url } = await testRuntime()
    const { body } = await send(`${url}/openapi.json`)
    expect(body).toEqual(openApiDocument(url))
    expect(body.paths['/tenants/{tenant_id}/tool-sources'].get.parameters).toContainEqual({
      name: 'limit',
      in: 'query',
      required: false,
      schema: { type: 'integer', minimum: 1, maximum: 500, default: 100 },
    })
  })
})

describe('the refusals', () => {
  async function statuses(api, paths) {
    const answers = await Promise.all(paths.map((path) => api.get(path)))
    return answers.map(({ status }) => status)
  }

  test('an invalid path or query value is 422', async () => {
    const { agent, ofAgent, api } = await tenant()
    const invalid = [
      ...['0', '501', '1.5', '1e2', '', 'ten', '1&limit=2'].map(
        (limit) => `/tool-sources?limit=${limit}`,
      ),
      '/tool-sources?source_kind=rest',
      '/tool-sources/tools?freshness=not_observed',
      '/tool-sources/tools?source_id=',
      '/agents/not%20an%20id/tools?order_by_name=native',
      `/agents/${agent.id}/tools`,
      `/agents/${agent.id}/tools?order_by_name=source`,
      `${ofAgent}&expired_within_days=31`,
    ]
    expect(await statuses(api, invalid)).toEqual(invalid.map(() => 422))
    expect(await statuses(api, ['/tool-sources?limit=500'])).toEqual([200])
  })

  test('a cursor that is altered, or used for another traversal, is 400', async () => {
    const { runtime, agent, ofAgent, api } = await tenant()
    const other = await runtime.invoke('agents.add', { name: 'Other' })
    const cursor = (await api.get(`${ofAgent}&limit=1`)).body.next_cursor
    const refused = [
      `${ofAgent}&cursor=${cursor.replace(/^./, 'x')}`,
      `${ofAgent}&cursor=${cursor}=`,
      `${ofAgent}&cursor=`,
      `${ofAgent}&freshness=all&cursor=${cursor}`,
      `${ofAgent}&expired_within_days=8&cursor=${cursor}`,
      `/agents/${agent.id}/tools?order_by_name=model&cursor=${cursor}`,
      `/agents/${other.id}/tools?order_by_name=native&cursor=${cursor}`,
      `/tool-sources/tools?cursor=${cursor}`,
    ]
    expect(await statuses(api, refused)).toEqual(refused.map(() => 400))
    expect(await statuses(api, [`${ofAgent}&limit=9&freshness=active&cursor=${cursor}`])).toEqual([
      200,
    ])

    const elsewhere = await apiCaller(await testRuntime())
    const { next_cursor } = (await api.get('/tool-sources?limit=1')).body
    expect(await statuses(elsewhere, [`/tool-sources?cursor=${next_cursor}`])).toEqual([400])
  })

  test('a missing permission or another Tenant is 403, and an unknown Agent 404 only to who may know', async () => {
    const { runtime, agent, ofAgent } = await tenant()
    const paths = [
      '/tool-sources',
      '/tool-sources/tools',
      ofAgent,
      '/agents/nobody/tools?order_by_name=native',
      `${runtime.url}/tenants/tenant_b/tool-sources`,
    ]
    const withOnly = async (permission) => statuses(await apiCaller(runtime, [permission]), paths)
    expect(await withOnly('tools:read_catalog')).toEqual([200, 200, 403, 403, 403])
    expect(await withOnly('agent:read')).toEqual([403, 403, 200, 404, 403])
    expect(await withOnly(`agent:read:${agent.id}`)).toEqual([403, 403, 200, 403, 403])
    await runtime.invoke('agents.remove', { agent: agent.id })
    expect(await withOnly('agent:read')).toEqual([403, 403, 404, 404, 403])
  })
})
