import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { MARKUP, freshApp } from './support/screens.ts'
import { expectLoadingThenUnavailable, holdRead } from './support/states.ts'

const ui = freshApp()
const { button, field, row, tab, main, expectSound } = ui

async function takeToken() {
  const shown = ui.app.page.getByRole('group', { name: 'Token' }).locator('code')
  const text = await shown.innerText()
  await button('Done').click()
  return text
}

const callEcho = (token: string) => ui.callTool(token, 'mcp_echo')

/** A Source with `echo` and this many more Tools. */
async function addSource(more = 0) {
  const many = Array.from({ length: more }, (_, at) => tool(`tool_${1000 + at}`))
  const { url } = await ui.server({ tools: [tool('echo'), ...many] })
  const target = { type: 'http', url }
  return (await ui.app.invoke('sources.add', { name: MARKUP, target })).source_id
}

/** Opens the page of a new Agent that holds such a Source, and gives its token. */
async function openAgent(more = 0) {
  const sources = [await addSource(more)]
  const { id, token } = await ui.app.invoke('agents.add', { name: MARKUP, sources })
  await ui.app.goto(`/agents/${id}`)
  return token
}

test('a new Agent shows its token once, and is offered nothing until assigned', async () => {
  await addSource(400)
  await ui.app.goto('/agents')
  await expect(main()).toContainText('No Agents yet')
  await button('Create Agent').click()
  await field('Name').fill(MARKUP)
  await expectSound('light')
  await field('Name').press('Enter')
  const token = await takeToken()
  await expect(main()).toContainText('This Agent is offered nothing')
  expect(await ui.app.page.content()).not.toContain(token)

  await main().getByRole('link', { name: 'Assign Sources' }).click()
  await row(MARKUP).getByRole('switch').click()
  await tab('Tools').click()
  await expect(main()).toContainText('401 Tools offered')
})

test('a long list draws only the rows in view, and reads the rest as they are reached', async () => {
  await openAgent(400)
  await main().getByRole('grid').press('End')
  await expect(row('mcp_tool_1399')).toBeInViewport()
  expect(await main().getByRole('row').count()).toBeLessThan(60)
})

test('Success links to the same Calls in Analytics, and says when it could not be read', async () => {
  const token = await openAgent()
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
  const token = await openAgent(1)
  await field('Search Tools').fill('echo')
  await row('mcp_echo').getByRole('switch').click()
  await expect(row('mcp_echo')).toContainText('Switched off')
  expect(await (await callEcho(token)).text()).toContain('switched off')
})

test('rotating ends the old token, which Status then counts', async () => {
  const token = await openAgent()
  await tab('Settings').click()
  await button('Rotate token…').click()
  await button('Rotate').click()
  expect((await callEcho(await takeToken())).status).toBe(200)
  expect((await callEcho(token)).status).toBe(401)
  await ui.app.goto('/status')
  await expect(main()).toContainText('1 request with an invalid token')
})

test('the palette leads to the Backup section itself', async () => {
  await expect(main()).toContainText('Welcome')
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
  await openAgent()
  await expectLoadingThenUnavailable(ui.app, '/settings', 'settings.get')
  await expectLoadingThenUnavailable(ui.app, '/agents', 'agents.list')
  await expect(row(MARKUP)).toBeVisible()
})

test('removing an Agent says that its Calls are kept', async () => {
  await ui.app.invoke('agents.add', { name: MARKUP })
  await ui.app.goto('/agents')
  await row(MARKUP).click()
  await tab('Settings').click()
  await button('Remove…').click()
  await expect(ui.app.page.getByRole('dialog')).toContainText('Its Calls stay')
  await button('Remove').click()
  await expect(main()).toContainText('No Agents yet')
})

test('what was typed and not saved is still there after leaving, until Cancel', async () => {
  const { id } = await ui.app.invoke('agents.add', { name: 'Bot' })
  const drafts = [
    ['/settings', 'Days to keep Calls', '45'],
    ['/settings?add=host', 'Name', 'Orders'],
    [`/agents/${id}?tab=settings`, 'Name', 'Renamed'],
    ['/agents?new=1', 'Name', 'Second'],
  ]
  async function visit(route: string) {
    await ui.app.goto('/status')
    await expect(main()).toContainText('Welcome')
    await ui.app.goto(route)
  }
  for (const [route, label, text] of drafts) {
    await visit(route)
    await field(label).fill(text)
    await ui.app.page.keyboard.press('Escape')
  }
  for (const [route, label, text] of drafts) {
    await visit(route)
    await expect(field(label)).toHaveValue(text)
  }
  await button('Cancel').click()
  await button('Create Agent').click()
  await expect(field('Name')).toHaveValue('')
})
