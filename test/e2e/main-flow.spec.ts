import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { execa } from 'execa'
import { startHttpServer, tool } from '../support/mcp-server/index.ts'
import { launchApp } from './support/app.ts'
import {
  addBothServers,
  createAgent,
  expectBothActive,
  expectBothCalls,
  expectCallsToAppear,
  openScreen,
} from './support/main-flow.ts'

const token = 'orders-7f3a9c1e5b8d2046'
let app, server, access

test.describe.configure({ mode: 'serial' })
test.beforeAll(async () => {
  server = await startHttpServer({ token, tools: [tool('lookupOrder')] })
  app = await launchApp()
})
test.afterAll(async () => {
  await app.close()
  await server.close()
})

test('a command and a server with a bearer token turn active, with model names', async () => {
  await addBothServers(app.page, { url: server.url, token })
  await expectBothActive(app.page)
})

test('Calls from both official clients appear without a reload', async () => {
  access = await createAgent(app.page)
  await expectCallsToAppear(app.page, access)
})

test('everything is still there after a restart', async () => {
  await app.relaunch()
  await expectBothActive(app.page)
  await openScreen(app.page, 'Agents')
  await expect(app.page.getByRole('row', { name: 'Assistant' })).toBeVisible()
  await openScreen(app.page, 'Tasks')
  await expectBothCalls(app.page)
  expect((await app.invoke('sources.check', { source: 'Orders' })).ok).toBe(true)
  expect(app.errors).toEqual([])
})

test('the bearer token is in the keychain, and no token is in the data folder', async () => {
  const { stdout } = await execa`secret-tool search --all service toolwatch`
  expect(stdout).toContain(token)
  const files = readdirSync(app.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
  const holding = (text) =>
    files.filter((file) => ['utf8', 'utf16le'].some((as) => readFileSync(file).includes(text, as)))
  expect(holding(server.url)).not.toEqual([])
  expect(holding(token)).toEqual([])
  expect(holding(access.token)).toEqual([])
})
