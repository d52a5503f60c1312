import { join } from 'node:path'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport as OldTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { expect, type Page } from '@playwright/test'
import { ROOT } from './app.ts'

// What a user does from first launch to a recorded Call, the same in the window and in a browser.

const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')

export function openScreen(page: Page, name: string) {
  return page.getByRole('navigation').getByRole('link', { name }).click()
}

async function saveAs(page: Page, name: string) {
  await page.getByLabel('Name', { exact: true }).fill(name)
  await page.getByRole('button', { name: 'Save' }).click()
  await expect(page.getByRole('heading', { name })).toBeVisible()
}

/** Adds "Everything" by pasting its command line on Welcome, then "Orders" through the form. */
export async function addBothServers(page: Page, orders: { url: string; token: string }) {
  await page.getByLabel('URL, command line or JSON').fill(`"${process.execPath}" "${EVERYTHING}"`)
  await page.getByRole('button', { name: 'Continue' }).click()
  await saveAs(page, 'Everything')
  await openScreen(page, 'Status')
  await page.getByRole('link', { name: 'Add Connection' }).click()
  await saveOrders(page, orders)
}

/** Adds "Orders" alone. */
export async function addOrders(page: Page, orders: { url: string; token: string }) {
  await page.evaluate(() => void (location.hash = '/sources/new'))
  await saveOrders(page, orders)
}

async function saveOrders(page: Page, orders: { url: string; token: string }) {
  await page.getByLabel('URL', { exact: true }).fill(orders.url)
  await page.getByLabel('Authentication').selectOption('Bearer token')
  await page.getByLabel('Token', { exact: true }).fill(orders.token)
  await saveAs(page, 'Orders')
}

export async function expectBothActive(page: Page) {
  await openScreen(page, 'Status')
  for (const name of ['Everything', 'Orders']) {
    await expect(page.getByRole('grid').getByRole('row', { name })).toContainText('Active')
  }
  await openScreen(page, 'Catalog')
  await expect(page.getByRole('grid')).toContainText('mcp_get_sum')
  await expect(page.getByRole('grid')).toContainText('mcp_lookup_order')
}

export async function createAgent(page: Page) {
  await openScreen(page, 'Agents')
  await page.getByRole('button', { name: 'Create Agent' }).click()
  const dialog = page.getByRole('dialog')
  await dialog.getByLabel('Name').fill('Assistant')
  await dialog.getByLabel('Everything').check()
  await dialog.getByLabel('Orders').check()
  await dialog.getByRole('button', { name: 'Create' }).click()
  const shown = (name) => dialog.getByRole('group', { name }).locator('code').innerText()
  const access = { url: await shown('Gateway URL'), token: await shown('Token') }
  await dialog.getByRole('button', { name: 'Done' }).click()
  return access
}

/** Lists and calls with the official 1.x and 2.x clients while Tasks is open. */
export async function expectCallsToAppear(page: Page, { url, token }) {
  await openScreen(page, 'Tasks')
  await expect(page.getByRole('heading', { name: /No (Calls|Tasks)/ })).toBeVisible()
  const turns = [
    [OldClient, OldTransport, { name: 'mcp_get_sum', arguments: { a: 19, b: 23 } }],
    [Client, StreamableHTTPClientTransport, { name: 'mcp_lookup_order', arguments: { id: 42 } }],
  ]
  for (const [Kind, Transport, call] of turns) {
    const client = new Kind(
      { name: 'test', version: '1' },
      { versionNegotiation: { mode: 'auto' } },
    )
    const requestInit = { headers: { authorization: `Bearer ${token}` } }
    await client.connect(new Transport(new URL(url), { requestInit }))
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain(call.name)
    expect((await client.callTool(call)).content[0].text).toContain('42')
    await client.close()
  }
  await expectBothCalls(page)
}

export async function expectBothCalls(page: Page) {
  for (const name of [/get.sum/, /lookup.?order/i]) {
    await expect(page.getByRole('row', { name })).toContainText('Succeeded')
  }
}
