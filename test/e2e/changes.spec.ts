import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { seriousViolations } from './support/axe.ts'
import { shownNatively } from './support/native.ts'
import { freshApp } from './support/screens.ts'

const MARKUP = '<img src=x onerror=alert(1)>'
const inputSchema = { type: 'object', properties: { ids: { type: 'array' } }, required: ['ids'] }
const CHANGED = [tool('find', { description: `${MARKUP}\u202e`, inputSchema }), tool('new')]

const ui = freshApp()
let app, page, server, source, agent

const offered = async () =>
  (await app.invoke('tools.list', { agent: 'Bot' })).tools.map((each) => each.native_tool_name)

test.beforeEach(async () => {
  server = await ui.server({ tools: [tool('find'), tool('gone')] })
  app = ui.app
  page = app.page
  const target = { type: 'http', url: server.url }
  source = (await app.invoke('sources.add', { name: 'CRM', target })).source_id
  agent = await app.invoke('agents.add', { name: 'Bot', client: 'cursor', sources: [source] })
})

async function changeCatalog() {
  server.setTools(CHANGED)
  await app.invoke('sources.check', { source })
}

test('a change appears side by side without a reload, with what breaks and whom it affects', async () => {
  await app.goto(`/sources/${source}?tab=changes`)
  await expect(page.getByText('No changes yet')).toBeVisible()
  await app.invoke('sources.update', { source, review_changes: true })
  server.setTools(CHANGED)
  await page.getByRole('button', { name: 'Check now' }).click()
  await expect(page.getByText('Review (2)')).toBeVisible()
  await page.getByText('History', { exact: true }).click()

  const change = page.getByRole('region', { name: 'Change' })
  await expect(change).toContainText('Breaking: Argument "ids" is new and required.')
  await expect(change.getByRole('textbox').first()).toContainText('The find Tool')
  await expect(change.getByRole('textbox').last()).toContainText(`${MARKUP}‹U+202E›`)
  await expect(page.getByRole('link', { name: 'Bot' })).toBeVisible()
  await expect(page.getByRole('row', { name: /gone/ })).toContainText('Removed')
  expect(await seriousViolations(page)).toEqual([])
  expect((await shownNatively(app)).notifications).toMatchObject([
    { title: 'CRM changed in a breaking way' },
  ])
})

test('withheld Tools are offered once each is approved', async () => {
  await app.invoke('sources.update', { source, review_changes: true })
  await changeCatalog()
  await app.goto(`/sources/${source}`)
  await page.getByRole('link', { name: 'Review', exact: true }).click()
  expect(await offered()).toEqual([])
  await page.getByRole('button', { name: 'Approve', exact: true }).click()
  await expect(page.getByRole('heading', { name: 'new' })).toBeVisible()
  expect(await offered()).toEqual(['find'])
  await page.getByRole('button', { name: 'Approve', exact: true }).click()
  await expect(page.getByText('Nothing to review')).toBeVisible()
  expect(await offered()).toEqual(['find', 'new'])
})

test('an Agent’s fit shows cost, limits and refusals, and turns search mode on', async () => {
  await changeCatalog()
  await app.goto(`/agents/${agent.id}`)
  await page.getByRole('link', { name: /2 Tools listed, about \d+ tokens \(an estimate\)/ }).click()
  await expect(page.getByRole('row', { name: /Cursor: 80 Tools/ })).toContainText('Within')
  await expect(page.getByText('/inputSchema/properties/ids')).toBeVisible()
  expect(await seriousViolations(page)).toEqual([])
  await page.getByRole('switch', { name: 'Search mode' }).press('Space')
  await expect(page.getByRole('switch', { name: 'Search mode' })).toBeChecked()
  expect(await app.invoke('agents.get', { agent: 'Bot' })).toMatchObject({ search_mode: true })
})

test('a Tool’s detail shows its fit for each provider', async () => {
  await changeCatalog()
  await app.goto(`/catalog?source=${source}&tool=find`)
  const fit = page.getByRole('region', { name: 'Fit' })
  await expect(fit).toContainText(/About \d+ tokens/)
  await expect(fit.getByText('Would be refused')).toHaveCount(3)
})
