import { expect, test } from '@playwright/test'
import { startHttpServer, tool } from '../support/mcp-server/index.ts'
import { type App, launchApp } from './support/app.ts'
import { seriousViolations } from './support/axe.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

test.describe.configure({ mode: 'serial' })

const MARKUP = '<img src=x onerror=alert(1)>'
const TREE = {
  type: 'object',
  properties: { label: { type: 'string' }, children: { type: 'array', items: { $ref: '#' } } },
  required: ['label'],
}

let app: App
const servers = []
const row = (name: string) => app.page.getByRole('row').filter({ hasText: name })
const pane = () => app.page.getByRole('complementary', { name: 'Tool' })
const search = () => app.page.getByRole('searchbox', { name: 'Search Tools' })

async function connect(name: string, tools: unknown[]) {
  const server = await startHttpServer({ tools })
  servers.push(server)
  await app.invoke('sources.add', { name, target: { type: 'http', url: server.url } })
}

test.beforeAll(async () => {
  app = await launchApp()
  await app.look({ width: 1280, height: 800 })
})

test.afterAll(async () => {
  await app.close()
  await Promise.all(servers.map((server) => server.close()))
})

test('an empty Catalog gives the next step, and fills without a reload', async () => {
  await app.goto('/catalog')
  await expect(app.page.getByRole('link', { name: 'Add a server' })).toBeVisible()
  await connect('Alpha', [
    tool('plant', { inputSchema: TREE, annotations: { readOnlyHint: true } }),
    tool('broken', { inputSchema: { type: 'object', anyOf: [{ required: ['a'] }] } }),
    tool(MARKUP, { description: `<b>bold</b> ${MARKUP}` }),
  ])
  await connect('Beta', [
    tool('plant'),
    ...Array.from({ length: 996 }, (_, n) => tool(`tool_${1000 + n}`)),
  ])
  await expect(app.page.getByText('1,000 Tools')).toBeVisible()
})

test('a Tool is found, and explained, by keyboard alone', async () => {
  await app.page.keyboard.press('/')
  await app.page.keyboard.type('alpha plant')
  await expect(app.page.getByText('1 Tool', { exact: true })).toBeVisible()
  await expect(row('mcp_alpha_plant').getByRole('gridcell').last()).toHaveText(/^\d+$/)
  await app.page.keyboard.press('Enter')
  await expect(pane()).toContainText('mcp_alpha_plant')
  await expect(pane().getByRole('region', { name: 'Hints' })).toContainText('Read-only')
  await pane().getByRole('button', { name: 'children' }).click()
  await expect(pane().getByRole('button', { name: 'children' })).toHaveCount(2)
  expect(await seriousViolations(app.page)).toEqual([])
  await app.page.keyboard.press('Escape')
  await expect(pane()).toBeHidden()
})

test('the last Tool of a long list is reached, and opens in the Playground', async () => {
  await search().fill('')
  await expect(app.page.getByText('1,000 Tools')).toBeVisible()
  await search().press('ArrowDown')
  await app.page.keyboard.press('End')
  await expect(pane().getByRole('heading', { name: 'tool_1995' })).toBeVisible()
  await app.page.keyboard.press('Enter')
  await expect(app.page).toHaveURL(/playground.*tool=tool_1995/)
})

test('a link to a Tool far down the list scrolls to its row', async () => {
  const { source_id } = await app.invoke('sources.get', { source: 'Beta' })
  await app.goto(`/catalog?source=${source_id}&tool=tool_1700`)
  await expect(row('tool_1700')).toBeInViewport()
  await expect(row('tool_1700')).toHaveAttribute('aria-selected', 'true')
})

test('an incompatible Tool shows its reason and where it lies', async () => {
  await app.goto('/catalog')
  await app.page.getByLabel('State', { exact: true }).selectOption('Incompatible')
  await row('broken').click()
  await expect(pane().getByRole('status').first()).toContainText('/anyOf')
  await search().fill('nothing like it')
  await app.page.getByRole('button', { name: 'Clear filters' }).click()
  await expect(app.page.getByText('1,000 Tools')).toBeVisible()
})

test('markup in a name and a description stays text', async () => {
  await row(MARKUP).click()
  await expect(pane()).toContainText(`<b>bold</b> ${MARKUP}`)
  await expect(app.page.getByRole('main').locator('img')).toHaveCount(0)
})

test('a slow read shows Loading, and a failed one Unavailable with Retry', async () => {
  await expectLoadingThenUnavailable(app, '/catalog', 'tools.list')
  await expect(row('broken')).toBeVisible()
  expect(app.errors).toEqual([])
})
