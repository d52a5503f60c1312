import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp()
const { button, row, main, expectSound } = ui

const tools = [
  tool('echo'),
  tool('either', { inputSchema: { type: 'object', anyOf: [{ required: ['a'] }] } }),
]

async function addSource(name: string, contract = 'extended') {
  const { url } = await ui.server({ tools })
  return (await ui.app.invoke('sources.add', { name, contract, target: { type: 'http', url } }))
    .source_id
}

test('a Tool that strict withholds is offered after the switch, and is switched and explained by native name', async () => {
  const source = await addSource('Up', 'strict')
  const agent = await ui.app.invoke('agents.add', { name: 'Bot', sources: [source] })
  await ui.app.goto(`/catalog?source=${source}&tool=either`)
  await button('Use the extended contract').click()
  await expect(main()).toContainText('Offered under its native name')

  await ui.app.goto(`/agents/${agent.id}?tab=why&tool=either`)
  await main().getByRole('link', { name: 'either of Up' }).click()
  await expect(main()).toContainText('Bot can call this Tool, at its Source endpoint only')
  await expectSound('light')

  await ui.app.goto(`/agents/${agent.id}`)
  await expect(row('either')).toContainText('Source endpoint only')
  await row('either').getByRole('switch').click()
  await expect(row('either')).toContainText('Switched off')

  await ui.app.invoke('agents.switchTool', { agent: 'Bot', source, tool: 'gone', on: false })
  const others = main().getByRole('region', { name: 'Switched off, and not listed now' })
  await others.getByRole('switch', { name: 'gone' }).click()
  await expect(others).toHaveCount(0)
})

test('a changed model name leads from Status to the Agent, where it is acknowledged', async () => {
  const { token } = await ui.app.invoke('agents.add', {
    name: 'Bot',
    sources: [await addSource('Up')],
  })
  await fetch((await ui.app.invoke('system.status', {})).mcp_url, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' }),
  })
  await addSource('Copy')
  await ui.app.goto('/status')
  await main()
    .getByRole('link', { name: /mcp_echo is now mcp_up_echo/ })
    .click()
  await expect(main().getByRole('list', { name: 'Changed names' })).toHaveText(
    'mcp_echo is now mcp_up_echo',
  )
  await expectSound('dark')
  await button('Acknowledge').click()
  await expect(button('Acknowledge')).toHaveCount(0)
  await ui.app.goto('/status')
  await expect(main()).toContainText('Nothing needs attention')
})
