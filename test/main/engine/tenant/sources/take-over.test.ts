import { expect, test } from 'vitest'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

test.each([undefined, true, false])(
  'deleting a Source and adding it again (review_changes: %s) gives no Agent more than it had',
  async (review_changes) => {
    const tools = [tool('read'), tool('wipe')]
    const { engine, server, gateway } = await gatewayWithServer({ tools }, { review_changes: true })
    await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_wipe', on: false })
    server.setTools([...tools, tool('unseen')])
    await engine.invoke('sources.check', { source: 'Up' })
    expect(await gateway.names()).toEqual(['mcp_read'])

    await engine.invoke('sources.remove', { source: 'Up' })
    const target = { type: 'http', url: server.url }
    await engine.invoke('sources.add', { name: 'up', target, review_changes })
    expect(await gateway.names()).toEqual([])
    await engine.invoke('agents.assign', { agent: 'Bot', sources: ['up'] })
    expect(await gateway.names()).toEqual(['mcp_read'])
  },
)
