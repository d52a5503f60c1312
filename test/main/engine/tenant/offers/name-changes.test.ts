import { expect, test } from 'vitest'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const tools = [tool('purge'), tool('read')]

async function attention(engine) {
  const { attention: items } = await engine.invoke('system.status')
  return items.map(({ kind, agent, message }) => `${kind} ${agent?.name} ${message}`)
}

async function dropCopy(engine) {
  await engine.invoke('sources.remove', { source: 'Copy' })
  await engine.invoke('sources.forget', { source: 'Copy' })
}

test('a listed name that changes raises attention, even once listed anew, until it changes back', async () => {
  const { engine, gateway } = await gatewayWithServer({ tools })
  await engine.invoke('agents.add', { name: 'Never listed', sources: ['Up'] })
  await gateway.names()
  expect(await attention(engine)).toEqual([])

  await addServer(engine, 'Copy', { tools })
  const raised = ['names_changed Bot mcp_purge is now mcp_up_purge, and 1 more name changed.']
  expect(await attention(engine)).toEqual(raised)
  expect(await gateway.names()).toEqual(['mcp_up_purge', 'mcp_up_read'])
  const next = await engine.restart()
  expect(await attention(next)).toEqual(raised)

  await dropCopy(next)
  expect(await attention(next)).toEqual([])
})

test('acknowledging clears only the names that were seen, lasts, and makes them the known ones', async () => {
  const { engine, gateway } = await gatewayWithServer({ tools })
  await gateway.names()
  await addServer(engine, 'Copy', { tools })
  await engine.invoke('agents.acknowledgeNames', { agent: 'Bot', new_names: ['mcp_up_read'] })
  expect(await attention(engine)).toEqual(['names_changed Bot mcp_purge is now mcp_up_purge.'])
  await engine.invoke('agents.acknowledgeNames', { agent: 'Bot' })
  const next = await engine.restart()
  expect(await attention(next)).toEqual([])

  await dropCopy(next)
  expect((await next.invoke('agents.nameChanges', { agent: 'Bot' })).changes).toMatchObject([
    {
      source_name: 'Up',
      native_tool_name: 'purge',
      old_name: 'mcp_up_purge',
      new_name: 'mcp_purge',
    },
    { old_name: 'mcp_up_read', new_name: 'mcp_read' },
  ])
})

test.for([
  ['agents.unassign', { sources: ['Up'] }],
  ['agents.update', { search_mode: true }],
  ['agents.remove', {}],
])('after %s %j no rule can name the Tool, so nothing is raised', async ([operation, input]) => {
  const { engine, gateway } = await gatewayWithServer({ tools })
  await gateway.names()
  await addServer(engine, 'Copy', { tools })
  expect(await attention(engine)).toHaveLength(1)
  await engine.invoke(operation, { agent: 'Bot', ...input })
  expect(await attention(engine)).toEqual([])
})
