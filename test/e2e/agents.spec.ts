import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { MARKUP, sharedApp } from './support/screens.ts'
import { expectLoadingThenUnavailable, holdRead } from './support/states.ts'

const ui = sharedApp()
const { button, field, row, tab, main, expectSound } = ui
let token

async function takeToken() {
  const shown = ui.app.page.getByRole('group', { name: 'Token' }).locator('code')
  const text = await shown.innerText()
  await button('Done').click()
  return text
}

async function callEcho(bearer) {
  return fetch((await ui.app.invoke('system.status', {})).mcp_url, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${bearer}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
    },
    body: JSON.stringify({
      jsonrpc: '2.0',
      id: 1,
      method: 'tools/call',
      params: { name: 'mcp_echo' },
    }),
  })
}

test('a new Agent shows its token once, and is offered nothing until assigned', async () => {
  const many = Array.from({ length: 400 }, (_, at) => tool(`tool_${1000 + at}`))
  const { url } = await ui.server({ tools: [tool('echo'), ...many] })
  await ui.app.invoke('sources.add', { name: MARKUP, target: { type: 'http', url } })
  await ui.app.goto('/agents')
  await expect(main()).toContainText('No Agents yet')
  await button('Create Agent').click()
  await field('Name').fill(MARKUP)
  await expectSound('light')
  await field('Name').press('Enter')
  token = await takeToken()
  await expect(main()).toContainText('This Agent is offered nothing')
  expect(await ui.app.page.content()).not.toContain(token)

  await main().getByRole('link', { name: 'Assign Sources' }).click()
  await row(MARKUP).getByRole('switch').click()
  await tab('Tools').click()
  await expect(main()).toContainText('401 Tools offered')
})

test('a long list draws only the rows in view, and reads the rest as they are reached', async () => {
  await main().getByRole('grid').press('End')
  await expect(row('mcp_tool_1399')).toBeInViewport()
  expect(await main().getByRole('row').count()).toBeLessThan(60)
  await main().getByRole('grid').press('Home')
})

test('Success links to the same Calls in Analytics, and says when it could not be read', async () => {
  await expect(row('mcp_echo')).toContainText('No confirmed calls')
  await callEcho(token)
  const link = row('mcp_echo').getByRole('link', { name: '1 of 1' })
  await expect(link).toHaveAttribute('href', /analytics\?agent=.+&native_tool=echo&since=.+&until=/)
  await expectSound('dark')
  const read = await holdRead(ui.app, 'analytics.toolSuccess')
  await read.fail()
  await callEcho(token)
  await expect(row('mcp_echo')).toContainText('Not available')
  await read.release()
})

test('a Tool that is switched off is refused at the gateway', async () => {
  await field('Search Tools').fill('echo')
  await row('mcp_echo').getByRole('switch').click()
  await expect(row('mcp_echo')).toContainText('Switched off')
  expect(await (await callEcho(token)).text()).toContain('switched off')
})

test('rotating ends the old token, which Status then counts', async () => {
  await tab('Settings').click()
  await button('Rotate token…').click()
  await button('Rotate').click()
  expect((await callEcho(await takeToken())).status).toBe(200)
  expect((await callEcho(token)).status).toBe(401)
  await ui.app.goto('/status')
  await expect(main()).toContainText('1 request with an invalid token')
})

test('the palette leads to the Backup section itself', async () => {
  await ui.app.page.keyboard.press('ControlOrMeta+k')
  await ui.app.page.getByRole('dialog').getByLabel('Search').fill('back up')
  await expect(ui.app.page.getByRole('option', { selected: true })).toContainText('Back up')
  await ui.app.page.keyboard.press('Enter')
  await expect(button('Back up…')).toBeInViewport()
})

test('Settings refuses a bad value, and asks before keeping less', async () => {
  await ui.app.goto('/settings')
  await expect(main()).toContainText('This run uses port')
  await field('Port').fill('70000')
  await button('Save').click()
  await expect(main()).toContainText('from 1 to 65535')
  await expectSound('light')
  await field('Days to keep Calls').fill('7')
  await field('Days to keep Calls').press('Enter')
  await button('Keep less').click()
  await expect
    .poll(() => ui.app.invoke('settings.get', {}))
    .toMatchObject({ call_retention_days: 7 })
})

test('Agents and Settings show Loading, then Unavailable, and recover on Retry', async () => {
  await expectLoadingThenUnavailable(ui.app, '/settings', 'settings.get')
  await expectLoadingThenUnavailable(ui.app, '/agents', 'agents.list')
  await expect(row(MARKUP)).toBeVisible()
})

test('removing an Agent says that its Calls are kept', async () => {
  await row(MARKUP).click()
  await tab('Settings').click()
  await button('Remove…').click()
  await expect(ui.app.page.getByRole('dialog')).toContainText('Its Calls stay')
  await button('Remove').click()
  await expect(main()).toContainText('No Agents yet')
})
