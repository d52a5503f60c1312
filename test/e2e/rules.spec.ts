import { expect, test } from '@playwright/test'
import { freshApp, MARKUP } from './support/screens.ts'

const ui = freshApp()
let agent, source

test.beforeEach(async () => {
  const target = { type: 'http', url: (await ui.server()).url }
  source = (await ui.app.invoke('sources.add', { name: 'Shop', target })).source_id
  agent = await ui.app.invoke('agents.add', { name: 'Bot', sources: ['Shop'] })
})

const call = async (name, values = {}) => (await ui.callTool(agent.token, name, values)).text()
const rules = async () => (await ui.app.invoke('rules.list', {})).rules
const link = (name) => ui.main().getByRole('link', { name })
const preset = (name) => ui.app.page.getByRole('switch', { name })

test('a rule is tried as it is typed, added, followed from its effects, edited and removed', async () => {
  const { app } = ui
  const { page } = app
  const trial = page.getByRole('region', { name: 'Recorded Calls' })
  await call('mcp_echo', { path: `/etc/${MARKUP}` })
  await call('mcp_echo', { path: '/tmp/a' })
  await call('mcp_fail')
  await expect(page.getByRole('heading', { name: 'Status', level: 1 })).toBeVisible()
  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('dialog').getByRole('combobox').fill('add a rule')
  await page.getByRole('option', { name: /Add a rule/ }).click()
  await expect(trial).toContainText('matches 3 of 3 recorded Calls')
  await page.getByRole('radiogroup').getByText('Deny').click()
  await page.getByRole('combobox', { name: 'Tool' }).fill('ec*')
  await expect(trial).toContainText('matches 2 of 3 recorded Calls')
  await ui.button('Add argument').click()
  await page.keyboard.type('path')
  await expect(trial).toContainText('A pointer starts with a slash')
  await ui.field('Pointer 1').fill('/path')
  await ui.field('Pattern 1').fill(`/etc/${MARKUP}*`)
  await expect(trial).toContainText('matches 1 of 3 recorded Calls')
  await ui.expectSound('light')

  await ui.row(/echo/).click()
  await expect(page.getByRole('complementary', { name: 'Call' })).toContainText('/etc/')
  await page.goBack()
  await expect(ui.field('Pointer 1')).toHaveValue('/path')
  expect(await rules()).toEqual([])
  await ui.button('Add rule').click()
  await expect(link(/^Deny Calls to ec\*/)).toContainText(MARKUP)
  await ui.expectSound('dark')
  expect(await call('mcp_echo', { path: `/etc/${MARKUP}` })).toContain('"isError":true')

  const [denied] = (await app.invoke('calls.list', { outcome: 'denied' })).calls
  await app.goto(`/tasks?call=${denied.id}`)
  await expect(link(/^Deny Calls to ec\*/)).toBeVisible()
  await app.goto(`/agents/${agent.id}`)
  await ui
    .row(/mcp_echo/)
    .getByRole('link', { name: 'May deny' })
    .click()
  await ui.button('Remove argument 1').click()
  await ui.button('Save').click()
  await expect.poll(rules).toMatchObject([{ action: 'deny', tool: 'ec*', arguments: [] }])
  await expect(page.getByRole('list', { name: 'Rules' })).toBeVisible()

  await app.goto(`/agents/${agent.id}?tab=why&tool=mcp_echo`)
  await expect(ui.main()).toContainText('Bot cannot call this Tool')
  await expect(link((await rules())[0].id)).toBeVisible()
  await app.goto(`/catalog?source=${source}&tool=echo`)
  await link('Deny Calls to ec*').click()
  await ui.button('Remove…').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(ui.main()).toContainText('No rules yet')
})

test('presets are switches on an Agent, and an unknown Outcome offers the one for repeats', async () => {
  const { app } = ui
  await app.goto(`/agents/${agent.id}?tab=rules`)
  await preset('Ask before changes').press('Space')
  await expect(preset('Ask before changes')).toBeChecked()
  await preset('Stop runaway loops').press('Space')
  await expect.poll(rules).toMatchObject([
    { action: 'ask', agent_id: agent.id, effects: ['changes'] },
    { action: 'limit', agent_id: agent.id, per_minute: 120 },
  ])
  await ui.expectSound('light')
  await ui.tab('Tools').click()
  await expect(ui.row(/mcp_exit/)).toContainText('May ask +1')
  await ui.tab('Rules').click()
  await preset('Ask before changes').press('Space')
  await expect.poll(rules).toMatchObject([{ action: 'limit' }])

  await call('mcp_exit', { order: 7 })
  const [unknown] = (await app.invoke('calls.unknown', {})).calls
  await app.goto(`/tasks?view=unknown&call=${unknown.id}`)
  await expect(ui.main()).toContainText('Off. If Bot makes the same Call again')
  await preset('Ask before repeating an unknown Call').click()
  await expect(ui.main()).toContainText('On. If Bot makes the same Call again')
  await app.goto('/status')
  await expect(ui.main()).toContainText('So far it is on only for Bot')

  const again = call('mcp_exit', { order: 7 })
  await link(/Call held/).click()
  await expect(ui.main()).toContainText('This repeats a Call that may already have run')
  await ui.button('Decline').click()
  expect(await again).toContain('declined')
})

test('a held Call that becomes a repeat while it is in view says so', async () => {
  const { app } = ui
  await app.invoke('rules.add', { action: 'ask', tool: 'exit' })
  await app.invoke('rules.add', { action: 'ask', repeat: true })
  const both = Promise.all([call('mcp_exit', { order: 7 }), call('mcp_exit', { order: 7 })])
  const waiting = async () => (await app.invoke('held.list', {})).calls
  await expect.poll(waiting).toHaveLength(2)
  const [first, second] = await waiting()
  await app.goto(`/held?call=${second.id}`)
  await expect(link('Ask before Calls to exit')).toBeVisible()
  await expect(ui.main()).not.toContainText('repeat')

  await app.invoke('held.allow', { id: first.id })
  await expect(ui.main()).toContainText('This repeats a Call that may already have run')
  await expect(link(/^Ask before Calls that repeat/)).toBeVisible()
  await ui.button('Decline').click()
  await both
})

test('a Playground run that is held is answered there', async () => {
  await ui.app.invoke('rules.add', { action: 'ask', tool: 'echo' })
  await ui.app.goto(`/playground?source=${source}&tool=echo`)
  const result = ui.app.page.getByRole('region', { name: 'Result' })
  await ui.app.page.getByRole('textbox', { name: 'Arguments as JSON' }).fill('{"said":"hello"}')
  await ui.button('Run').click()
  await expect(result).toContainText(/Held.*saidhello/)
  await expect(ui.button('Allow once')).toBeEnabled()
  await ui.expectSound('dark')
  await ui.button('Allow once').click()
  await expect(result).toContainText('Succeeded')
})
