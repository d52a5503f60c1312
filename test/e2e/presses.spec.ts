import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { clickTwice, pressTwice } from './support/presses.ts'
import { freshApp } from './support/screens.ts'
import { holdRead } from './support/states.ts'

const ui = freshApp()
const { button, field, row, main } = ui

async function addShop(...names: string[]) {
  const server = await ui.server({ tools: names.map((name) => tool(name)) })
  const target = { type: 'http', url: server.url }
  const { source_id: source } = await ui.app.invoke('sources.add', { name: 'Shop', target })
  return { server, source }
}

test('Run sends one Call however it is doubled, and another when it is pressed again', async () => {
  const { page } = ui.app
  const { server, source } = await addShop('echo')
  const shows = (count: number) => async () => {
    await expect.poll(() => server.calls.length).toBe(count)
    await expect(button('Run')).toBeEnabled()
  }
  await ui.app.goto(`/playground?source=${source}&tool=echo`)

  await clickTwice(button('Run'), { between: shows(1) })
  await clickTwice(button('Run'), { between: shows(2), count: 1 })
  await pressTwice(page, 'Enter', { between: shows(3) })
  await pressTwice(page, 'Space', { between: shows(4) })
  await page.keyboard.down('Enter')
  await shows(5)()
  await page.keyboard.down('Enter')
  await page.keyboard.up('Enter')

  await page.getByRole('textbox', { name: 'Arguments as JSON' }).fill('{"last":true}')
  await button('Run').click()
  await shows(6)()
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('last')
  await button('Run').click()
  await shows(7)()
  expect(server.calls).toHaveLength(7)
})

test('a double click on Approve does not release the Tool that is shown next', async () => {
  const { server, source } = await addShop('first')
  await ui.app.invoke('sources.update', { source, review_changes: true })
  server.setTools(['first', 'second', 'third', 'unseen'].map((name) => tool(name)))
  await ui.app.invoke('sources.check', { source })
  await ui.app.goto(`/sources/${source}?tab=changes&view=review`)
  const shows = (name: string) => async () => {
    await expect(main().getByRole('heading', { name })).toBeVisible()
    await expect(button('Approve')).toBeEnabled()
  }

  await clickTwice(button('Approve'), { between: shows('third') })
  await clickTwice(button('Approve'), { between: shows('unseen'), count: 1 })
  const { tools } = await ui.app.invoke('history.review', { source })
  expect(tools).toMatchObject([{ native_tool_name: 'unseen' }])
})

test('a double click on Save adds one of several pasted servers', async () => {
  const { url } = await ui.server()
  await ui.app.goto('/sources/new')
  const mcpServers = { one: { url }, two: { url: `${url}?b` }, three: { url: `${url}?c` } }
  await ui.app.page.getByLabel('URL, command line or JSON').fill(JSON.stringify({ mcpServers }))
  await button('Fill in').click()

  await clickTwice(button('Save'), { between: () => expect(main()).toContainText('2 of 3') })
  await field('Name').focus()
  await pressTwice(ui.app.page, 'Enter', {
    async between() {
      await expect(main()).toContainText('3 of 3')
      await field('Name').focus()
    },
  })
  const { sources } = await ui.app.invoke('sources.list', {})
  expect(sources.map(({ source_name }) => source_name)).toEqual(['one', 'two'])
})

test('a Tool switch turns once and stays in its place, and its neighbours answer at once', async () => {
  const { source } = await addShop('a', 'b', 'c', 'd')
  const { id } = await ui.app.invoke('agents.add', { name: 'Bot', sources: [source] })
  await ui.app.goto(`/agents/${id}`)
  const switchOf = (name: string) => row(`mcp_${name}`).getByRole('switch')
  const centreOf = async (name: string): Promise<[number, number]> => {
    const { x, y, width, height } = await switchOf(name).boundingBox()
    return [x + width / 2, y + height / 2]
  }
  const [a, c, d] = [await centreOf('a'), await centreOf('c'), await centreOf('d')]

  await clickTwice(switchOf('a'), { between: () => expect(switchOf('a')).not.toBeChecked() })
  await ui.app.page.mouse.click(...c)
  await ui.app.page.mouse.click(...d)
  await expect(main().getByRole('switch', { checked: false })).toHaveCount(3)
  await expect(switchOf('b')).toBeChecked()
  expect(await centreOf('a')).toEqual(a)
})

test('a new Agent’s token outlasts a second click, a click outside, Escape and a change of screen', async () => {
  const { page } = ui.app
  const token = page.getByRole('group', { name: 'Token' }).locator('code')
  await ui.app.goto('/agents')
  await clickTwice(button('Create Agent'), { between: () => expect(field('Name')).toBeVisible() })
  await field('Name').fill('Bot')
  await clickTwice(button('Create'), { between: () => expect(token).toBeVisible() })
  const shown = await token.innerText()

  await page.mouse.click(5, 5)
  await page.keyboard.press('Escape')
  await ui.app.goto('/settings')
  await expect(page.getByRole('heading', { name: 'Retention' })).toBeVisible()
  await expect(token).toHaveText(shown)
  await token.dblclick({ position: { x: 8, y: 8 } })
  expect(shown).toContain(await page.evaluate(() => getSelection().toString() || 'no selection'))
  await button('Done').click()
  await expect(token).toBeHidden()
  expect((await ui.app.invoke('agents.list', {})).agents).toHaveLength(1)
})

test('a token is shown even when its dialog was closed before the answer came', async () => {
  await ui.app.goto('/agents?new=1')
  await field('Name').fill('Bot')
  const answer = await holdRead(ui.app, 'agents.add')
  await field('Name').press('Enter')
  await ui.app.page.keyboard.press('Escape')
  await expect(field('Name')).toBeHidden()
  await answer.release()
  await expect(ui.app.page.getByRole('dialog', { name: 'Token for Bot' })).toBeVisible()
})

test('in a field, a double click selects a word and Enter and Space repeat', async () => {
  const { page } = ui.app
  await ui.app.goto('/settings?add=api-token')
  const key = field('Public key')
  await key.fill('hello')
  await pressTwice(page, 'Enter')
  await pressTwice(page, 'Space')
  await key.dblclick({ position: { x: 24, y: 14 } })
  await page.keyboard.type('bye')
  await expect(key).toHaveValue('bye\n\n  ')
})

test('a double click on a row opens it and still selects the word', async () => {
  await addShop('refund')
  await ui.app.goto('/catalog')
  await row('mcp_refund')
    .getByText('refund', { exact: true })
    .dblclick({ position: { x: 15, y: 8 } })
  await expect(row('refund')).toHaveAttribute('aria-selected', 'true')
  expect(await ui.app.page.evaluate(() => String(getSelection()))).toBe('refund')
})
