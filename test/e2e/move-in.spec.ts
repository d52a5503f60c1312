import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { expect, test } from '@playwright/test'
import { textOf, writeBelow, writeClient } from '../support/client-files.ts'
import { startHttpServer, stdioServer, tool } from '../support/mcp-server/index.ts'
import { launchApp } from './support/app.ts'
import { seriousViolations } from './support/axe.ts'
import { answerDialogs } from './support/native.ts'

const TOKEN = 'token-for-the-crm-0123'
let app
let crm
let cursorFile

test.describe.configure({ mode: 'serial' })
test.beforeAll(async () => {
  crm = await startHttpServer({ token: TOKEN, tools: [tool('searchContacts')] })
  app = await launchApp({ env: { XDG_CONFIG_HOME: undefined, GEMINI_CLI_HOME: undefined } })
})
test.afterAll(async () => {
  await app.close()
  await crm.close()
})
test.afterEach(() => expect(app.errors).toEqual([]))

const button = (name) => app.page.getByRole('button', { name, exact: true })
const link = (name) => app.page.getByRole('link', { name, exact: true })

test('servers are imported from Welcome, after each command was shown', async () => {
  const { page, userHome } = app
  await expect(page.getByText('No client on this machine lists a server')).toBeVisible()
  cursorFile = writeClient(userHome, 'cursor', {
    orders: stdioServer({ tools: [tool('findOrder')] }),
    '<b>other</b>': { command: 'never-run', env: { API_KEY: 'hidden-value' } },
  })
  const headers = { Authorization: 'Bearer ${input:token}' }
  writeClient(userHome, 'vscode', { crm: { url: crm.url, headers } })
  writeBelow(userHome, '.gemini/settings.json', '{ broken')
  await page.reload()
  await expect(page.getByText('3 servers found in Cursor and VS Code.')).toBeVisible()

  await link('Review and import').click()
  await expect(page.getByText('never-run')).toBeVisible()
  await expect(page.getByText('settings.json cannot be read. Line 1, column 3')).toBeVisible()
  await expect(page.locator('body')).not.toContainText('hidden-value')
  expect(await seriousViolations(page)).toEqual([])
  await page.getByLabel('Import <b>other</b>').uncheck()
  await page.getByLabel('token', { exact: true }).fill(TOKEN)
  await button('Import 2 servers').click()
  await expect(page.getByText('Imported 2 Connections')).toBeVisible()
  await expect
    .poll(async () => (await app.invoke('sources.list', {})).sources.map((it) => it.freshness))
    .toEqual(['active', 'active'])
})

test('a client is set up, its first request shows as it arrives, and undo restores its file', async () => {
  const { page } = app
  const original = textOf(cursorFile)
  await page.getByRole('main').getByRole('link', { name: 'Set up a client' }).click()
  await link('Set up Cursor').click()
  await expect(page.getByRole('row', { name: 'findOrder mcp_find_order' })).toBeVisible()
  await button('Connect Cursor').click()
  await expect(page.getByText('Waiting for its first request')).toBeVisible()
  expect(await seriousViolations(page)).toEqual([])

  const { mcpServers } = JSON.parse(textOf(cursorFile).replace('// mine', ''))
  expect(Object.keys(mcpServers)).toEqual(['<b>other</b>', 'toolwatch'])
  const client = new Client({ name: 'cursor', version: '1' })
  const env = { ...mcpServers.toolwatch.env, HOME: app.userHome }
  await client.connect(new StdioClientTransport({ ...mcpServers.toolwatch, env }))
  expect((await client.listTools()).tools).toMatchObject([{ name: 'mcp_find_order' }])
  await client.close()
  await expect(page.getByText('Cursor is connected')).toBeVisible()

  await button('Undo').click()
  await expect(button('Connect Cursor')).toBeVisible()
  expect(textOf(cursorFile)).toBe(original)
})

test('Settings exports, backs up and restores', async () => {
  const { page, userHome } = app
  const [exported, backup] = [join(userHome, 'export.json'), join(userHome, 'backup.db')]
  await app.goto('/settings')
  await answerDialogs(app, exported, backup, exported, backup)
  await button('Export…').click()
  await expect(page.getByText(`Saved ${exported}`)).toBeVisible()
  expect(JSON.parse(textOf(exported)).connections).toHaveLength(2)
  await button('Back up…').click()
  await expect(page.getByText(`Saved ${backup}`)).toBeVisible()
  await app.invoke('sources.remove', { source: 'crm' })

  for (const outcome of ['export.json cannot be restored', 'The backup is restored']) {
    await button('Restore…').click()
    await button('Restore').click()
    await expect(page.getByText(outcome)).toBeVisible()
  }
  await expect(
    page.getByRole('status').filter({ hasText: 'Secrets to enter again' }),
  ).toContainText('crm: bearer token')
  await expect(page.getByRole('status').filter({ hasText: 'Disabled until' })).toContainText(
    'orders',
  )
})
