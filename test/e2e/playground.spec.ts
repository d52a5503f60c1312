import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { startHttpServer, stdioServer, tool } from '../support/mcp-server/index.ts'
import { type App, launchApp } from './support/app.ts'
import { seriousViolations } from './support/axe.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

test.describe.configure({ mode: 'serial' })

const MARKUP = '<img src=x onerror=alert(1)>'
const TOKEN = 'the-bearer-token-of-the-shop'
const object = (properties) => ({ inputSchema: { type: 'object', properties } })

let app: App
let server
let shop: string
const button = (name: string) => app.page.getByRole('button', { name, exact: true })
const field = (name: string) =>
  app.page.getByRole('region', { name: 'Form' }).getByLabel(name, { exact: true })
const editor = () => app.page.getByRole('textbox', { name: 'Arguments as JSON' })
const result = () => app.page.getByRole('region', { name: 'Result' })
const warnings = () => app.page.getByRole('status', { name: 'Warnings' })

async function open(source: string, name: string) {
  await app.goto(`/playground?${new URLSearchParams({ source, tool: name })}`)
  await expect(app.page.getByRole('heading', { name, level: 2 })).toBeVisible()
}

async function choose(name: string) {
  await app.page.getByRole('row', { name }).click()
  await expect(app.page.getByRole('heading', { name, level: 2 })).toBeVisible()
}

test.beforeAll(async () => {
  app = await launchApp()
  await app.look({ width: 1280, height: 800 })
  server = await startHttpServer({
    token: TOKEN,
    tools: [
      tool('echo', object({ id: { type: 'integer', maximum: 10 }, note: { type: 'string' } })),
      tool('slow_pattern', object({ word: { type: 'string', pattern: '^(a+)+$' } })),
      tool('progress'),
      tool('delete_all'),
      tool(MARKUP, { description: MARKUP }),
    ],
  })
})

test.afterAll(async () => {
  await app.close()
  await server.close()
})

test('with no Tools it gives the next step', async () => {
  await app.goto('/playground')
  await expect(app.page.getByRole('link', { name: 'Add a server' })).toBeVisible()
  await app.goto('/')
})

test('from a first launch, the example succeeds in two clicks', async () => {
  await app.page.getByRole('button', { name: /example/i }).click()
  await button('Run').click()
  await expect(result()).toContainText('Succeeded')
  await expect(result()).toContainText('Treasure Island')
  await expect(app.page.getByRole('log')).toContainText('tools/call')
  expect(await seriousViolations(app.page)).toEqual([])
})

test('nested fields and the JSON follow each other', async () => {
  await choose('create_order')
  await button('Add item to items').click()
  await expect(warnings()).toHaveText('Required: items[0].book_id')
  await field('items[0].book_id').fill('3')
  await field('Kind of delivery').selectOption('post')
  await field('delivery.address').fill('1 High St')
  await expect(editor()).toContainText('"address": "1 High St"')
  await app.page.keyboard.press('ControlOrMeta+Enter')
  await expect(result()).toContainText('Ordered 1 book, to post to 1 High St.')
  expect(await seriousViolations(app.page)).toEqual([])

  await editor().fill('{"items":[{"book_id":4}],"delivery":{"method":"collect"}}')
  await expect(field('items[0].book_id')).toHaveValue('4')
  await expect(field('delivery.address')).toBeHidden()
})

test('a crash keeps the screen and shows the exit code', async () => {
  await choose('simulate_failure')
  await field('how').selectOption('crash')
  await button('Run').click()
  await expect(result()).toContainText(/unknown.*code 70/is)
  await app.page.getByRole('tab', { name: 'stderr' }).click()
  await expect(app.page.getByRole('log')).toContainText('Crashing in the middle of a Call')
  await expect(editor()).toContainText('"crash"')
})

test('bad input is warned of, and sent digit for digit', async () => {
  const target = { type: 'http', url: server.url, auth: { mode: 'bearer', token: TOKEN } }
  shop = (await app.invoke('sources.add', { name: 'Shop', target })).source_id
  await open(shop, 'echo')
  await field('id').pressSequentially('9007199254740993')
  await field('note').fill('hi')
  await expect(warnings()).toContainText('greater than 10')
  await button('Run').click()
  await expect(result()).toContainText('9007199254740993')
  expect(server.calls[0].argumentsJson).toMatch(/"id": ?9007199254740993,/)
})

test('a saved example and the history bring arguments back without running them', async () => {
  await button('Examples').click()
  await app.page.getByLabel('Name of the example').fill('Big id')
  await button('Save').click()
  await expect(button('Big id')).toBeVisible()
  await button('Reset').click()
  await expect(field('id')).toHaveValue('')
  await button('Examples (1)').click()
  await button('Big id').click()
  await expect(field('id')).toHaveValue('9007199254740993')

  await button('Reset').click()
  await app.page.getByRole('tab', { name: 'History' }).click()
  await app.page.getByRole('row', { name: 'Succeeded' }).click()
  await expect(field('id')).toHaveValue('9007199254740993')
  expect(server.calls).toHaveLength(1)
})

test('a recorded Call with a masked secret cannot be replayed until that is replaced', async () => {
  const arguments_json = JSON.stringify({ note: TOKEN })
  const { id } = await app.invoke('calls.run', { source: shop, tool: 'echo', arguments_json })
  await app.goto(`/playground?call=${id}`)
  await expect(warnings()).toContainText('masked')
  await field('id').fill('1')
  await expect(button('Run')).toBeDisabled()
  await field('note').fill('plain')
  await expect(button('Run')).toBeEnabled()
})

test('running as an Agent borrows its admission', async () => {
  await app.invoke('agents.add', { name: 'Editor' })
  await app.page.getByLabel('Run as').selectOption('Run as Editor')
  await button('Run').click()
  await expect(result()).toContainText('Not assigned')
})

test('progress is shown, and Cancel reaches the server', async () => {
  await open(shop, 'progress')
  await editor().fill('{"hold":true}')
  await button('Run').click()
  await expect(result()).toContainText('Step 3 · 3 of 3')
  await button('Cancel').click()
  await server.calls.at(-1).cancelled
  await expect(result()).toContainText('Cancelled')
})

test('a destructive Call asks first, once', async () => {
  const deletions = () => server.calls.filter(({ name }) => name === 'delete_all').length
  await open(shop, 'delete_all')
  await button('Run').click()
  await button('Cancel').click()
  await button('Run').click()
  await button('Run anyway').click()
  await expect(result()).toContainText('Succeeded')
  expect(deletions()).toBe(1)
  await button('Run').click()
  await expect.poll(deletions).toBe(2)
})

test('a pattern that never finishes stops neither typing nor the Call', async () => {
  await open(shop, 'slow_pattern')
  await field('word').fill(`${'a'.repeat(60)}!`)
  await button('Run').click()
  await expect(result()).toContainText('Succeeded')
  await expect(warnings()).toContainText('could not be checked')
  await field('word').fill('b')
  await expect(warnings()).toContainText('does not match pattern')
})

test('markup in a name, a description and a result stays text', async () => {
  await open(shop, MARKUP)
  await expect(app.page.getByRole('region', { name: 'Form' })).toContainText(MARKUP)
  await editor().fill(JSON.stringify({ [MARKUP]: MARKUP }))
  await button('Run').click()
  await expect(result()).toContainText(MARKUP)
  await expect(app.page.getByRole('main').locator('img')).toHaveCount(0)
})

test('after a local server is edited, one shortcut restarts it and repeats the Call', async () => {
  const script = join(app.userHome, 'server.mjs')
  const { command, args } = stdioServer()
  const write = (text: string, name = 'greet') => {
    const options = {
      tools: [tool(name)],
      results: { greet: { content: [{ type: 'text', text }] } },
    }
    writeFileSync(
      script,
      `process.argv[2] = ${JSON.stringify(JSON.stringify(options))}; await import(${JSON.stringify(pathToFileURL(args[0]))})`,
    )
  }
  write('First edition')
  const { source_id } = await app.invoke('sources.add', {
    name: 'Local',
    target: { type: 'stdio', command, args: [script] },
  })
  await open(source_id, 'greet')
  await editor().fill('{"kept":true}')
  await button('Run').click()
  await expect(result()).toContainText('First edition')

  writeFileSync(script, 'console.error("A typo"); process.exit(3)')
  await app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(result()).toContainText(/no Call was made.*code 3.*A typo/s)

  write('Renamed', 'welcome')
  await app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(app.page.getByText('This Tool is no longer in the catalog')).toBeVisible()
  await expect(result().getByRole('link', { name: 'Details' })).toBeVisible()

  write('Second edition')
  await app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(result()).toContainText('Second edition')
  await expect(editor()).toHaveText('{"kept":true}')
})

test('a slow read shows Loading, and a failed one Unavailable with Retry', async () => {
  await expectLoadingThenUnavailable(app, `/playground?source=${shop}&tool=echo`, 'tools.get')
  await expect(field('id')).toBeVisible()
  expect(app.errors).toEqual([])
})
