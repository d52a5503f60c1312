import { expect, test } from '@playwright/test'
import { tool } from '../support/mcp-server/index.ts'
import { PYDANTIC_UNIONS } from '../support/pydantic-schema.ts'
import { freshPlayground, taking } from './support/playground.ts'

const { ui, openShop, expectTool, button, field, editor, result } = freshPlayground()
const ECHO = tool('echo', taking({ n: { type: 'integer' } }))
const dialog = () => ui.app.page.getByRole('dialog')

async function run(server) {
  const before = server.calls.length
  await button('Run').click()
  await expect.poll(() => server.calls.length).toBe(before + 1)
  await expect(result()).toContainText('Succeeded')
  return JSON.parse(server.calls.at(-1).argumentsJson)
}

/** A Call by the new Agent "Bot" through the gateway. Gives the Call's id. */
async function callAsBot(source: string, name: string) {
  const { token } = await ui.app.invoke('agents.add', { name: 'Bot', sources: [source] })
  await ui.callTool(token, name, { n: 7 })
  return (await ui.app.invoke('calls.list', {})).calls[0].id
}

test('every kind of field keeps the focus while a replayed value is typed over', async () => {
  const many = Object.fromEntries(
    Array.from({ length: 30 }, (_, at) => [`p${at}`, { type: 'string' }]),
  )
  const integer = { type: 'integer' }
  const { server, shop } = await openShop(
    tool(
      'echo',
      taking({
        n: integer,
        text: { type: 'string' },
        flag: { type: 'boolean' },
        list: { type: 'array', items: integer },
        items: { type: 'array', items: integer },
        object: { type: 'object' },
        either: { anyOf: [integer, { type: 'string' }] },
        ...many,
        late: integer,
      }),
    ),
  )
  const arguments_json = JSON.stringify({
    n: null,
    text: null,
    flag: null,
    list: null,
    items: [null],
    object: null,
    either: null,
    late: 1,
    extra: 1,
  })
  const { id } = await ui.app.invoke('calls.run', { source: shop, tool: 'echo', arguments_json })
  await ui.app.goto(`/playground?call=${id}`)
  await expect(field('n')).toHaveValue('null')

  const typed = {
    n: '250',
    text: '250',
    flag: 'true',
    list: '[1,2]',
    'items[0]': '-1.5',
    object: '{"a":1}',
    either: '250',
    late: '250',
    extra: '[250]',
  }
  for (const [name, text] of Object.entries(typed)) {
    await field(name).selectText()
    if (name !== 'n') await ui.app.page.keyboard.press('Backspace')
    await ui.app.page.keyboard.type(text)
    await expect(field(name)).toBeFocused()
  }
  expect(await run(server)).toEqual({
    n: 250,
    text: '250',
    flag: true,
    list: [1, 2],
    items: [-1.5],
    object: { a: 1 },
    either: 250,
    late: 250,
    extra: [250],
  })
})

test('Pydantic unions are sent with their tags, and trying another kind loses nothing', async () => {
  const { server } = await openShop(tool('echo', { inputSchema: PYDANTIC_UNIONS }))
  await button('Fill in pet').click()
  await field('pet.name').fill('Tom')
  await field('Kind of pet').selectOption('Dog')
  await field('Kind of pet').selectOption('Cat')
  await field('Kind of maybe').selectOption('Dog')
  await button('Add item to litter').click()
  await field('Kind of litter[0]').selectOption('Lizard')
  await field('Kind of plain').selectOption('Dog')
  await field('Kind of nested').selectOption('White')
  expect(await run(server)).toEqual({
    pet: { kind: 'cat', name: 'Tom' },
    maybe: { kind: 'dog' },
    litter: [{ kind: 'lizard' }],
    plain: { kind: 'dog' },
    nested: { kind: 'horse', colour: 'white' },
  })
})

test('History, an example, Reset and Replay each ask before replacing unsent arguments', async () => {
  const { shop } = await openShop(ECHO)
  const arguments_json = '{"n":1}'
  const { id } = await ui.app.invoke('calls.run', { source: shop, tool: 'echo', arguments_json })
  await button('Examples').click()
  await ui.field('Name of the example').fill('Empty')
  await button('Save').click()
  await expect(button('Empty')).toBeVisible()
  await field('n').fill('2')

  for (const replace of [
    () => button('Empty').click(),
    () => button('Reset').click(),
    () => ui.app.goto(`/playground?call=${id}`),
    () =>
      ui
        .tab('History')
        .click()
        .then(() => ui.row('Succeeded').click()),
  ]) {
    await replace()
    await expect(ui.app.page.getByRole('heading', { name: 'Replace your unsent' })).toBeVisible()
    await button('Cancel').click()
    await expect(field('n')).toHaveValue('2')
  }
  await ui.row('Succeeded').click()
  await button('Replace').click()
  await expect(field('n')).toHaveValue('1')
})

test('Replay runs as the Call’s Agent, also after the model name has changed', async () => {
  const { server, shop } = await openShop(ECHO)
  const id = await callAsBot(shop, 'mcp_echo')
  const { url } = await ui.server({ tools: [ECHO] })
  await ui.app.invoke('sources.add', { name: 'Other', target: { type: 'http', url } })
  const runAs = ui.field('Run as').locator(':checked')

  // The Agent comes with the arguments, so declining those declines it too.
  await field('n').fill('2')
  await ui.app.goto(`/playground?call=${id}`)
  await button('Cancel').click()
  await expect(field('n')).toHaveValue('2')
  await expect(runAs).not.toHaveText('Run as Bot')
  await ui.app.goto(`/playground?call=${id}`)
  await button('Replace').click()
  await expect(runAs).toHaveText('Run as Bot')
  expect(await run(server)).toEqual({ n: 7 })

  await ui.app.invoke('agents.switchTool', { agent: 'Bot', source: shop, tool: 'echo', on: false })
  await button('Run').click()
  await expect(result()).toContainText('Switched off')
  await ui.app.invoke('agents.remove', { agent: 'Bot' })
  await expect(runAs).toHaveText('Run as a removed Agent')
  expect(server.calls).toHaveLength(2)
})

test('Replay of a Tool that its server renamed takes the arguments to the one chosen', async () => {
  const { server, shop } = await openShop(ECHO)
  const id = await callAsBot(shop, 'mcp_echo')
  server.setTools([tool('other'), { ...ECHO, name: 'repeat' }])
  await ui.app.invoke('sources.check', { source: shop })
  await ui.app.goto(`/playground?call=${id}`)
  await ui.field('Replay with').selectOption('repeat')
  await button('Open').click()
  await expectTool('repeat')
  expect(await run(server)).toEqual({ n: 7 })
  expect(server.calls.at(-1).name).toBe('repeat')
})

test('Replay asks before repeating a Call that may have run, unless it is marked as not run', async () => {
  const { server, shop } = await openShop(ECHO)
  let received = 0
  server.intercept((message, _request, response) => {
    if (message?.method !== 'tools/call') return false
    received++
    response.destroy()
    return true
  })
  const id = await callAsBot(shop, 'mcp_echo')
  await ui.app.goto(`/playground?call=${id}`)
  await expect(editor()).toContainText('7')
  await button('Run').click()
  await expect(dialog()).toContainText('This Call may already have run')
  await button('Cancel').click()

  await ui.app.invoke('calls.resolve', { ids: [id], verdict: 'ran', note: 'It is in the ledger' })
  await button('Run').click()
  await expect(dialog()).toContainText(/You marked this Call “It ran”.*It is in the ledger/)
  await button('Cancel').click()
  expect(received).toBe(1)

  await ui.app.invoke('calls.resolve', { ids: [id], verdict: 'did_not_run' })
  await button('Run').click()
  await expect.poll(() => received).toBe(2)

  // The replay's own Outcome is unknown too, and nobody has marked that one.
  await expect(result()).toContainText('Outcome unknown')
  await button('Run').click()
  await expect(dialog()).toContainText('This Call may already have run')
  expect(received).toBe(2)
})
