import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { stdioServer, tool } from '../support/mcp-server/index.ts'
import { seriousViolations } from './support/axe.ts'
import { freshPlayground, SHOP_TOKEN, taking } from './support/playground.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

const MARKUP = '<img src=x onerror=alert(1)>'
const ECHO = tool(
  'echo',
  taking({ id: { type: 'integer', maximum: 10 }, note: { type: 'string' } }),
)

const { ui, open, openShop, expectTool, button, field, editor, result, warnings } =
  freshPlayground()

const offered = (name: string) =>
  ui.app.page.getByRole('grid', { name: 'Offered' }).getByRole('row', { name })

async function openExample(name: string) {
  await ui.app.look({ width: 1280, height: 800 })
  const { source_id } = await ui.app.invoke('playground.addExample', {})
  await open(source_id, 'browse_books')
  await offered(name).click()
  await expectTool(name)
}

test('with no Tools it gives the next step', async () => {
  await ui.app.goto('/playground')
  await expect(ui.app.page.getByRole('link', { name: 'Add a server' })).toBeVisible()
})

test('from a first launch, the example succeeds in two clicks, and has a prompt, a question and a resource', async () => {
  await ui.app.look({ width: 1280, height: 800 })
  await ui.app.page.getByRole('button', { name: /example/i }).click()
  await button('Run').click()
  await expect(result()).toContainText('Succeeded')
  await expect(result()).toContainText('Treasure Island')
  await expect(ui.row('tools/call')).toBeVisible()
  expect(await seriousViolations(ui.app.page)).toEqual([])

  const { page } = ui.app
  await offered('Prompt recommend').click()
  await expectTool('recommend')
  await field('genre').click()
  await page.getByRole('option', { name: 'adventure' }).click()
  await button('Get').click()
  await expect(result()).toContainText(/Recommend one.*Treasure Island/s)

  await offered('Tool refund').click()
  await expectTool('refund')
  await field('id').fill('ord_1001')
  await button('Run').click()
  await page.getByRole('region', { name: 'Question' }).getByText('true', { exact: true }).click()
  await button('Accept').click()
  await expect(result()).toContainText('Refunded order ord_1001')

  await offered('Template order').click()
  await expectTool('orders://{id}')
  await field('id').click()
  await page.getByRole('option', { name: 'ord_1001' }).click()
  await button('Read').click()
  await expect(result()).toContainText('"open": false')
})

test('nested fields and the JSON follow each other', async () => {
  await openExample('create_order')
  await button('Add item to items').click()
  await expect(warnings()).toHaveText('Required: items[0].book_id')
  await field('items[0].book_id').fill('3')
  await field('Kind of delivery').selectOption('post')
  await field('delivery.address').fill('1 High St')
  await expect(editor()).toContainText('"address": "1 High St"')
  await ui.app.page.keyboard.press('ControlOrMeta+Enter')
  await expect(result()).toContainText('Ordered 1 book, to post to 1 High St.')
  expect(await seriousViolations(ui.app.page)).toEqual([])

  await editor().fill('{"items":[{"book_id":4}],"delivery":{"method":"collect"}}')
  await expect(field('items[0].book_id')).toHaveValue('4')
  await expect(field('delivery.address')).toBeHidden()
})

test('a crash keeps the screen and shows the exit code', async () => {
  await openExample('simulate_failure')
  await field('how').selectOption('crash')
  await button('Run').click()
  await expect(result()).toContainText(/unknown.*code 70/is)
  await ui.app.page.getByRole('tab', { name: 'stderr' }).click()
  await expect(ui.app.page.getByRole('log')).toContainText('Crashing in the middle of a Call')
  await expect(editor()).toContainText('"crash"')
})

test('bad input is warned of, and sent digit for digit', async () => {
  const { server } = await openShop(ECHO)
  await field('id').pressSequentially('9007199254740993')
  await field('note').fill('hi')
  await expect(warnings()).toContainText('greater than 10')
  await button('Run').click()
  await expect(result()).toContainText('9007199254740993')
  expect(server.calls[0].argumentsJson).toMatch(/"id": ?9007199254740993,/)
})

test('a saved example and the history bring arguments back without running them', async () => {
  const { server } = await openShop(ECHO)
  await field('id').fill('9007199254740993')
  await button('Run').click()
  await expect(result()).toContainText('Succeeded')
  await button('Examples').click()
  await ui.app.page.getByLabel('Name of the example').fill('Big id')
  await button('Save').click()
  await expect(button('Big id')).toBeVisible()
  await button('Reset').click()
  await expect(field('id')).toHaveValue('')
  await button('Examples (1)').click()
  await button('Big id').click()
  await expect(field('id')).toHaveValue('9007199254740993')

  await button('Reset').click()
  await ui.app.page.getByRole('tab', { name: 'History' }).click()
  await ui.app.page.getByRole('row', { name: 'Succeeded' }).click()
  await expect(field('id')).toHaveValue('9007199254740993')
  expect(server.calls).toHaveLength(1)
})

test('a recorded Call with a masked secret cannot be replayed until that is replaced', async () => {
  const { shop } = await openShop(ECHO)
  const arguments_json = JSON.stringify({ note: SHOP_TOKEN })
  const { id } = await ui.app.invoke('calls.run', { source: shop, tool: 'echo', arguments_json })
  await ui.app.goto(`/playground?call=${id}`)
  await expect(warnings()).toContainText('masked')
  await field('id').fill('1')
  await expect(button('Run')).toBeDisabled()
  await field('note').fill('plain')
  await expect(button('Run')).toBeEnabled()
})

test('running as an Agent borrows its admission', async () => {
  await openShop(ECHO)
  await ui.app.invoke('agents.add', { name: 'Editor' })
  await ui.app.page.getByLabel('Run as').selectOption('Run as Editor')
  await button('Run').click()
  await expect(result()).toContainText('Not assigned')
})

test('List again finds a Tool that the server added without saying so', async () => {
  await ui.app.look({ width: 760, height: 520 })
  const { server } = await openShop(ECHO)
  await button('Browse Shop').click()
  await expect(offered('echo')).toBeVisible()
  server.setTools([ECHO, tool('wave')])
  await button('More for this server').click()
  await ui.app.page.getByRole('menuitem', { name: 'List again' }).click()
  await offered('wave').click()
  await expectTool('wave')
})

test('progress is shown, and Cancel reaches the server', async () => {
  const { server } = await openShop(tool('progress'))
  await editor().fill('{"hold":true}')
  await button('Run').click()
  await expect(result()).toContainText('Step 3 · 3 of 3')
  await button('Cancel').click()
  await server.calls.at(-1).cancelled
  await expect(result()).toContainText('Cancelled')
})

test('a destructive Call asks first, once', async () => {
  const { server } = await openShop(tool('delete_all'))
  const deletions = () => server.calls.filter(({ name }) => name === 'delete_all').length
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
  await openShop(tool('slow_pattern', taking({ word: { type: 'string', pattern: '^(a+)+$' } })))
  await field('word').fill(`${'a'.repeat(60)}!`)
  await button('Run').click()
  await expect(result()).toContainText('Succeeded')
  await expect(warnings()).toContainText('could not be checked')
  await field('word').fill('b')
  await expect(warnings()).toContainText('does not match pattern')
})

test('markup in a name, a description and a result stays text', async () => {
  await openShop(tool(MARKUP, { description: MARKUP }))
  await expect(ui.app.page.getByRole('region', { name: 'Form' })).toContainText(MARKUP)
  await editor().fill(JSON.stringify({ [MARKUP]: MARKUP }))
  await button('Run').click()
  await expect(result()).toContainText(MARKUP)
  await expect(ui.app.page.getByRole('main').locator('img')).toHaveCount(0)
})

test('after a local server is edited, one shortcut restarts it and repeats the Call', async () => {
  const script = join(ui.app.userHome, 'server.mjs')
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
  const { source_id } = await ui.app.invoke('sources.add', {
    name: 'Local',
    target: { type: 'stdio', command, args: [script] },
  })
  await open(source_id, 'greet')
  await editor().fill('{"kept":true}')
  await button('Run').click()
  await expect(result()).toContainText('First edition')

  writeFileSync(script, 'console.error("A typo"); process.exit(3)')
  await ui.app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(result()).toContainText(/no Call was made.*code 3.*A typo/s)

  write('Renamed', 'welcome')
  await ui.app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(ui.app.page.getByText('This Tool is no longer in the catalog')).toBeVisible()
  await expect(result().getByRole('link', { name: 'Details' })).toBeVisible()

  write('Second edition')
  await ui.app.page.keyboard.press('ControlOrMeta+Shift+Enter')
  await expect(result()).toContainText('Second edition')
  await expect(editor()).toHaveText('{"kept":true}')
})

test('a slow read shows Loading, and a failed one Unavailable with Retry', async () => {
  const { shop } = await openShop(ECHO)
  await expectLoadingThenUnavailable(ui.app, `/playground?source=${shop}&tool=echo`, 'tools.get')
  await expect(field('id')).toBeVisible()
})
