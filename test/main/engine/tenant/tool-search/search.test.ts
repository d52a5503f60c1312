import { describe, expect, test } from 'vitest'
import { realCatalogs } from '../../../../support/catalogs.ts'
import { testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'
import { HELD_OUT_REQUESTS, REQUESTS } from './requests.ts'

async function found(gateway, query) {
  const { result } = await gateway.call('find_tools', { query })
  const [{ text }] = result.content
  return text.startsWith('{') ? JSON.parse(text).tools.map(({ name }) => name) : []
}

async function searching(tools) {
  const all = await gatewayWithServer({ tools })
  await all.engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
  return { ...all, find: (query) => found(all.gateway, query) }
}

const described = (descriptions) =>
  Object.entries(descriptions).map(([name, description]) => tool(name, { description }))

test('a request finds Tools by stems, synonyms, parts of names and any script', async () => {
  const { find } = await searching(
    described({
      deleteInvoice: 'Voids one',
      createInvoice: 'Bills a customer',
      rollback: 'Reverts a release',
      tenki: '明日の天気を調べる',
      resume: 'Écrit un résumé',
    }),
  )
  expect(await find('remove the invoices')).toEqual(['mcp_delete_invoice', 'mcp_create_invoice'])
  expect(await find('billing')).toEqual(['mcp_create_invoice'])
  expect(await find('roll back')).toEqual(['mcp_rollback'])
  expect(await find('天気')).toEqual(['mcp_tenki'])
  expect(await find('ecrit')).toEqual(['mcp_resume'])
  expect((await find('mcp_create_invoice'))[0]).toBe('mcp_create_invoice')
})

test('the query language of the index means nothing in a request', async () => {
  const { find } = await searching(described({ a: 'Sends mail' }))
  for (const query of [
    '"mail',
    'NOT mail*',
    'text:mail OR (',
    "mail'; --\u0000",
    'mail '.repeat(50_000),
  ]) {
    expect(await find(query)).toEqual(['mcp_a'])
  }
  for (const query of ['', '*"', '\u0301', 'zebra']) expect(await find(query)).toEqual([])
})

test('only Tools that are offered now are found', async () => {
  const { engine, server, find } = await searching(described({ a: 'Sends mail', b: 'Reads mail' }))
  await addServer(engine, 'Unassigned', { tools: described({ c: 'Sorts mail' }) })
  await engine.services().search.find(engine.services().catalog.all(), 'mail', 5)
  await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_b', on: false })
  expect(await find('mail')).toEqual(['mcp_a'])

  server.setTools(described({ a: 'Sends faxes', b: 'Reads mail' }))
  await engine.invoke('sources.check', { source: 'Up' })
  expect([await find('mail'), await find('faxes')]).toEqual([[], ['mcp_a']])
  await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_b', on: true })
  expect(await find('mail')).toEqual(['mcp_b'])
})

describe.skipIf(realCatalogs.length === 0)('real catalogs', () => {
  test('the list is 95% cheaper, and 90% of requests find their Tool in the top five', async ({
    annotate,
  }) => {
    const engine = testEngine()
    for (const { name, tools } of realCatalogs)
      await addServer(engine, name, { tools }, { contract: 'extended' })
    const sources = realCatalogs.map(({ name }) => name)
    const { token } = await engine.invoke('agents.add', { name: 'Bot', sources })
    await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
    const gateway = await serveGateway(engine, token)

    async function hits(requests) {
      let count = 0
      for (const [request, ...right] of requests) {
        const tools = (await found(gateway, request)).map((name) =>
          engine.services().catalog.byModelName(name),
        )
        count += Number(
          tools.some((each) => right.includes(`${each.source.name}/${each.nativeName}`)),
        )
      }
      return count
    }
    const [labelled, heldOut] = [await hits(REQUESTS), await hits(HELD_OUT_REQUESTS)]
    const { tokens, listed, tools } = await engine.invoke('fit.report', { agent: 'Bot' })
    await annotate(
      `Top five: ${labelled} of ${REQUESTS.length}, held out ${heldOut} of ${HELD_OUT_REQUESTS.length}. Tokens: ${tokens} to ${listed.tokens}.`,
    )
    expect(labelled / REQUESTS.length).toBeGreaterThanOrEqual(0.9)
    expect(listed.tokens / tokens).toBeLessThanOrEqual(0.05)
    expect(tools.length).toBeLessThanOrEqual(10)
  })
})
