import { chromium, expect, test } from '@playwright/test'
import { execa } from 'execa'
import { testCli } from '../support/cli.ts'
import { startHttpServer, tool } from '../support/mcp-server/index.ts'
import { seriousViolations } from './support/axe.ts'
import {
  addBothServers,
  createAgent,
  expectBothActive,
  expectCallsToAppear,
  openScreen,
} from './support/main-flow.ts'

const token = 'orders-2b6e0d4f8a1c3957'
const errors = []
let cli, engine, server, context, page

test.describe.configure({ mode: 'serial' })
test.beforeAll(async () => {
  server = await startHttpServer({ token, tools: [tool('lookupOrder')] })
  cli = testCli({ env: { DBUS_SESSION_BUS_ADDRESS: process.env.DBUS_SESSION_BUS_ADDRESS } })
  engine = await cli.serve()
  const browser = await chromium.launch({ executablePath: (await execa`which chromium`).stdout })
  context = await browser.newContext()
  page = await context.newPage()
  page.on('console', (line) => line.type() === 'error' && errors.push(line.text()))
  page.on('pageerror', (error) => errors.push(error.message))
})
test.afterAll(async () => {
  await context.browser().close()
  await cli.close()
  await server.close()
})

test('the link opens the dashboard, and leaves no code in the address', async () => {
  await page.goto(engine.dashboard_url)
  await expect(page.getByRole('heading', { name: 'Welcome to Toolwatch' })).toBeVisible()
  expect(page.url()).toBe(`${engine.url}/#/status`)
})

test('servers are added, and Calls appear without a reload', async () => {
  await addBothServers(page, { url: server.url, token })
  await expectBothActive(page)
  await expectCallsToAppear(page, await createAgent(page))
  expect(errors).toEqual([])
})

test('a used link says how to get a new one, which works in the same tab', async () => {
  const tab = await context.newPage()
  await tab.goto(engine.dashboard_url)
  await expect(tab.getByRole('main')).toContainText('toolwatch open')
  expect(await seriousViolations(tab)).toEqual([])
  await tab.goto((await cli.ok('open')).dashboard_url)
  await expect(tab.getByRole('row', { name: 'Orders' })).toBeVisible()
  await tab.close()
})

test('a stopped engine shows as Unavailable, and a restarted one asks for a new link', async () => {
  await page.reload()
  await openScreen(page, 'Status')
  await expect(page.getByRole('row', { name: 'Orders' })).toBeVisible()
  await engine.stop()
  await expect(page.getByRole('alert')).toContainText('toolwatch serve')
  await cli.serve({ args: ['--port', new URL(engine.url).port] })
  await expect(page.getByRole('heading', { name: 'This link no longer works' })).toBeVisible()
})
