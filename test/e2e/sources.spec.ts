import { expect, test } from '@playwright/test'
import { stdioServer, tool } from '../support/mcp-server/index.ts'
import { freshApp, MARKUP } from './support/screens.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

const ui = freshApp()
const { button, field, row, tab, main, expectSound } = ui
const token = 'vault-9d1c7e3a5f2b8064'

async function connect(name: string) {
  const server = await ui.server({ token, tools: [tool('unlock')] })
  const target = { type: 'http', url: server.url, auth: { mode: 'bearer', token } }
  await ui.app.invoke('sources.add', { name, target })
  return server
}

test('Welcome names what is wrong with pasted text, and keeps the text', async () => {
  const box = field('URL, command line or JSON snippet')
  await box.fill('{ "mcpServers": ')
  await box.press('Enter')
  await expect(box).toHaveAttribute('aria-invalid', 'true')
  await expect(box).toHaveValue('{ "mcpServers": ')
  await expectSound('light')
})

test('each server of a pasted snippet is shown before it is saved', async () => {
  const { url } = await ui.server({ token, tools: [tool('unlock')] })
  const mcpServers = {
    unwanted: { command: 'never-run' },
    Vault: { url, headers: { Authorization: `Bearer ${token}` } },
  }
  await field('URL, command line or JSON snippet').fill(JSON.stringify({ mcpServers }))
  await button('Continue').click()
  await expect(field('Command')).toHaveValue('never-run')
  await button('Skip this one').click()
  await expect(field('URL')).toHaveValue(url)
  await button('Save').click()
  await expect(row('Vault')).toContainText('Active')
  await expect(row('Vault').getByRole('img', { name: 'Active for' })).toBeVisible()
  await expect(row('unwanted')).toHaveCount(0)
  await expect(main()).toContainText('Nothing needs attention')
})

test('editing keeps a stored secret without showing it', async () => {
  await connect('Vault')
  await row('Vault').click()
  await tab('Settings').click()
  await expect(field('Token')).toHaveValue('Stored in the keychain')
  await field('Name').fill('Safe')
  await button('Test').click()
  await expect(main()).toContainText('The Check succeeded')
  await expectSound('dark')
  await button('Save').click()
  await expect(row('Renamed from Vault')).toBeVisible()
  expect((await ui.app.invoke('sources.check', { source: 'Safe' })).ok).toBe(true)
  await tab('Traffic').click()
  await expect(ui.app.page.getByRole('grid', { name: 'Traffic' })).toContainText('tools/list')
  expect(await ui.app.page.content()).not.toContain(token)
})

test('a taken name is refused, and the form keeps its values', async () => {
  const { url } = await connect('Safe')
  await ui.app.goto('/sources/new')
  await field('Name').fill('safe')
  await field('URL').fill(url)
  await button('Save').click()
  await expect(main().getByRole('alert')).toContainText(/safe/i)
  await expect(field('URL')).toHaveValue(url)
})

test('a failure with a known fix is mended in one click, and stays in the history', async () => {
  const { url } = await ui.server({ revision: '2024-11-05' })
  await ui.app.goto('/sources/new')
  await field('Name').fill('Legacy')
  await field('URL').fill(url)
  await button('Save').click()
  await button('Use the extended contract').click()
  await expect(ui.app.page.locator('header')).toContainText('Active')
  await tab('Checks').click()
  await ui.app.page.getByRole('grid').press('End')
  await expect(main().getByRole('alert')).toContainText('2024-11-05')
})

test('a failing command needs attention, with its stderr as text', async () => {
  const target = { type: 'stdio', ...stdioServer({ stderr: MARKUP, exitCode: 3 }) }
  await ui.app.invoke('sources.add', { name: MARKUP, target })
  await ui.app.goto('/status')
  const item = main().getByRole('link', { name: 'Check failing' })
  await expect(item).toContainText(MARKUP)
  await expectSound('light')
  await item.click()
  await expect(main().getByRole('alert')).toContainText(MARKUP)
  await expectSound('dark')
})

test('a Source whose Check fails shows Failing beside its freshness, until one succeeds', async () => {
  const server = await connect('Vault')
  server.setToken('changed')
  await ui.app.invoke('sources.check', { source: 'Vault' })
  await expect(row('Vault')).toContainText('ActiveFailing')
  await expect(row('Vault').getByRole('img', { name: 'Failing, still active for' })).toBeVisible()
  await row('Vault').click()
  const header = ui.app.page.locator('header')
  await expect(header).toContainText('Failing')
  await expectSound('light')

  server.setToken(token)
  await button('Check now').click()
  await expect(header).not.toContainText('Failing')
  await expect(row('Failing, still active for')).toBeVisible()
})

test('a Source is disabled, deleted and forgotten, asking before each loss', async () => {
  const { page } = ui.app
  for (const name of ['Doomed', 'Legacy', 'Safe']) await connect(name)
  await row('Doomed').click()
  await button('Policy: Allowing calls').click()
  await page.getByRole('menuitem', { name: 'Disabled' }).click()
  await expect(button('Check now')).toBeHidden()
  for (const [action, kept] of [
    ['Delete', 'stay visible'],
    ['Forget', 'are kept'],
  ]) {
    await button('More actions').click()
    await page.getByRole('menuitem', { name: action }).click()
    await expect(page.getByRole('dialog')).toContainText(kept)
    await button(action).click()
  }
  await expect(page.locator('header')).toContainText('2 Sources')
})

test('the keyboard reaches a Source from the table and a Tool from the palette', async () => {
  const { page } = ui.app
  await ui.app.invoke('sources.add', {
    name: 'Legacy',
    target: { type: 'http', url: (await ui.server()).url },
  })
  await connect('Safe')
  await expect(row('Safe')).toBeVisible()
  await page.getByRole('grid').press('End')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { name: 'Safe' })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('dialog').getByLabel('Search').fill('unlo')
  await expect(page.getByRole('option', { selected: true })).toContainText('unlock')
  await expectSound('light')
  await page.keyboard.press('Enter')
  await expect(page).toHaveURL(/#\/catalog\?source=.+&tool=unlock/)
  await page.goBack()
  await expect(page.getByRole('heading', { name: 'Safe' })).toBeVisible()
})

test('Status and Source show Loading, then Unavailable, and recover on Retry', async () => {
  await connect('Safe')
  await expectLoadingThenUnavailable(ui.app, '/sources/Safe', 'timeline.get')
  await expectLoadingThenUnavailable(ui.app, '/sources/Safe', 'sources.get')
  await expectLoadingThenUnavailable(ui.app, '/status', 'sources.list')
  await expect(row('Safe')).toBeVisible()
})
