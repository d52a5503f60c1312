import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from '@playwright/test'
import { stdioServer, tool } from '../support/mcp-server/index.ts'
import { ROOT } from './support/app.ts'
import { downloaded } from './support/downloads.ts'
import { shownNatively } from './support/native.ts'
import { freshPlayground } from './support/playground.ts'
import { MARKUP } from './support/screens.ts'

const EVERYTHING = join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')

const { ui, open, expectTool, button, field, result } = freshPlayground()
const region = (name: string) => ui.app.page.getByRole('region', { name, exact: true })
const offered = () => ui.app.page.getByRole('navigation', { name: 'Offered' })
const press = (key: string) => ui.app.page.keyboard.press(key)

/** Adds server-everything, and gives the function that opens a step of it. */
async function withEverything(contract: string) {
  await ui.app.look({ width: 1280, height: 800 })
  const target = { type: 'stdio', command: process.execPath, args: [EVERYTHING] }
  const { source_id: source } = await ui.app.invoke('sources.add', {
    name: 'All',
    contract,
    target,
  })
  return async (step: Record<string, string>, values?: object) => {
    const args = values && { args: JSON.stringify(values) }
    await ui.app.goto(`/playground?${new URLSearchParams({ source, ...step, ...args })}`)
    await expectTool(Object.values(step)[0])
  }
}

async function fromMenu(name: string) {
  await button('More for this server').click()
  await ui.app.page.getByRole('menuitem', { name }).click()
}

async function find(search: string, name = search) {
  await offered().getByRole('searchbox').fill(search)
  // Enter takes the first match, once its list has come.
  await expect(offered().getByRole('row').nth(1).getByTitle(name, { exact: true })).toBeVisible()
  await press('Enter')
  await expectTool(name)
}

test('once the contract allows it, prompts and resources are completed, read and followed', async () => {
  const step = await withEverything('strict')
  await step({ tool: 'toggle-subscriber-updates' })
  await expect(offered()).toContainText('holds back this server’s prompts, resources')
  await button('Use the extended contract').click()
  await expect(offered().getByRole('radiogroup')).toContainText('PromptsResources')

  await find('team management', 'completable-prompt')
  const completions = ui.app.page.getByRole('listbox', { name: 'Completions' })
  await field('department').fill('Sa')
  await completions.getByRole('option', { name: 'Sales' }).click()
  await field('name').focus()
  await expect(completions.getByRole('option')).toHaveText(['David', 'Eve', 'Frank'])
  await press('ArrowDown')
  await press('Enter')
  await press('ControlOrMeta+Enter')
  await expect(result()).toContainText('promote David to the head of the Sales team')
  await ui.expectSound('light')

  await find('dynamic blob', 'demo://resource/dynamic/blob/{resourceId}')
  await field('resourceId').fill('7')
  await button('Read').click()
  await expect(result()).toContainText('Resource 7: This is a base64 blob')
  expect(await downloaded(ui.app, () => button('Save…').click())).toMatch(/^Resource 7/)
  await field('resourceId').fill('')
  await ui.tab('History').click()
  await ui.row('blob/7').click()
  await expect(field('resourceId')).toHaveValue('7')

  await find('demo://nothing')
  await button('Read').click()
  await expect(result()).toContainText('"code": -32602')

  const features = { uri: 'demo://resource/static/document/features.md' }
  await step(features)
  await ui.app.page.getByRole('switch', { name: 'Subscribe' }).click()
  await ui.tab('Logs').click()
  await expect(ui.row('Received Subscribe')).toBeVisible()
  await ui.app.invoke('calls.run', { source: 'All', tool: 'toggle-subscriber-updates' })
  await expect(region('Form')).toContainText(/\d updates?, the last/)
  await expect(result()).toContainText('# Everything Server - Features')
  await ui.tab('Server').click()
  await expect(region('Server')).toContainText(/2025-11-25.*Server Instructions.*"subscribe"/s)
  await ui.expectSound('dark')

  await fromMenu('Send any request')
  await field('method').fill('templates')
  await completions.getByRole('option', { name: 'resources/templates/list' }).click()
  await button('Send').click()
  await expect(result()).toContainText('"uriTemplate": "demo://resource/dynamic/text/{resourceId}"')
})

test('questions are answered in place, an MCP task is cancelled, and the client is chosen', async () => {
  const step = await withEverything('extended')
  const question = () => region('Question')
  async function run(name: string, values?: object) {
    await step({ tool: name }, values)
    await button('Run').click()
  }

  await run('trigger-elicitation-request')
  await expect(question()).toBeFocused()
  await question().getByLabel('String', { exact: true }).fill(MARKUP)
  await question()
    .getByLabel('Titled Single Select Enum', { exact: true })
    .selectOption('Wonder Woman (hero-3)')
  await ui.expectSound('light')
  await press('ControlOrMeta+Enter')
  await expect(result()).toContainText(`Name: ${MARKUP}`)
  await expect(result()).toContainText(/"integer": 42.*"hero-3"/s)
  await expect(button('Run')).toBeFocused()

  const url = 'https://bank.example@pay.example/approve'
  await run('trigger-url-elicitation', { url })
  await expect(question()).toContainText('The page is on pay.example.')
  await press('ControlOrMeta+Enter')
  expect((await shownNatively(ui.app)).opened).toEqual([])
  await button('Open in browser').click()
  await expect(result()).toContainText('User completed the URL elicitation')
  expect((await shownNatively(ui.app)).opened).toEqual([url])

  // The question of a run that is not on the screen waits in a bar.
  await run('trigger-sampling-request', { prompt: 'Name a colour' })
  await expect(question()).toContainText('Name a colour')
  await step({ tool: 'echo' })
  await button('Answer').click()
  await question().getByLabel('Reply').fill('Teal')
  await button('Send reply').click()
  await expect(question()).toBeHidden()
  await step({ tool: 'trigger-sampling-request' })
  await expect(result()).toContainText('"text": "Teal"')

  await run('simulate-research-query', { topic: 'ships', ambiguous: true })
  await expect(result()).toContainText('MCP task:')
  await button('Cancel').click()
  await expect(result()).toContainText('The MCP task was cancelled')

  await button('Client').click()
  await ui.field('New root').fill(ui.app.userHome)
  await button('Add').click()
  await expect(button(`Remove ${ui.app.userHome}`)).toBeVisible()
  await ui.field('Preset').selectOption('Gemini CLI')
  await expect(ui.field('Sampling')).not.toBeChecked()
  await ui.expectSound('dark')
  await press('Escape')
  await expect(ui.main()).toContainText('Outcome unknown')
  await expect(offered().getByRole('row', { name: 'trigger-sampling' })).toHaveCount(0)
  await run('get-roots-list')
  await expect(result()).toContainText(pathToFileURL(ui.app.userHome).href)
})

test('Watch shows what an edit changed, and repeats the last Call only when told to', async () => {
  const cwd = join(ui.app.userHome, 'project')
  const script = join(cwd, 'server.mjs')
  const { command, args } = stdioServer()
  /** In one step, so that Watch cannot see half a file. */
  function save(code: string) {
    writeFileSync(`${script}.tmp`, code)
    renameSync(`${script}.tmp`, script)
  }
  function write(text: string, ...names: string[]) {
    const results = { greet: { content: [{ type: 'text', text }] } }
    const options = JSON.stringify({ tools: ['greet', ...names].map((it) => tool(it)), results })
    const server = JSON.stringify(pathToFileURL(args[0]))
    save(`process.argv[2] = ${JSON.stringify(options)}; await import(${server})`)
  }
  mkdirSync(cwd)
  write('First edition', 'wave')
  const target = { type: 'stdio', command, args: [script], cwd }
  const { source_id } = await ui.app.invoke('sources.add', { name: 'Local', target })
  await open(source_id, 'greet')
  await button('_meta').click()
  await ui.field('_meta as JSON').fill('{"example.com/order": 9007199254740993}')
  await press('Escape')
  await button('Run').click()
  await expect(result()).toContainText('First edition')
  const traffic = await ui.app.invoke('traffic.list', {
    source: source_id,
    query: '9007199254740993',
  })
  expect(traffic.messages).toMatchObject([{ method: 'tools/call' }])

  write('First edition', 'wave', 'nod')
  await fromMenu('Restart')
  await expect(offered().getByRole('row', { name: 'nod' })).toBeVisible()
  await button('Watch').click()
  await expect(region('Watch')).toContainText('Watching')

  write('Second edition', 'bow', 'nod')
  await expect(region('Watch')).toContainText(/server\.mjs.*wave removed, breaking.*bow added/)
  await ui.expectSound('light')
  expect((await ui.app.invoke('calls.list', {})).calls).toHaveLength(1)

  await ui.field('Repeat the last Call').check()
  write('Third edition', 'bow', 'nod')
  await expect(result()).toContainText('Third edition')
  await expect(region('Watch')).toContainText('The catalog is the same.')

  await ui.tab('History').click()
  await button('Compare').click()
  await expect(ui.field('Result, earlier')).toContainText('First edition')
  await expect(ui.field('Result, later')).toContainText('Third edition')
  await expect(ui.app.page.getByRole('dialog')).toContainText('Arguments: the same.')
  await press('Escape')

  save('console.error("A typo"); process.exit(3)')
  await expect(region('Watch')).toContainText(/no longer starts.*A typo/s)

  await button('Watch').click()
  await expect(region('Watch')).toBeHidden()
  write('Last edition')
  await ui.app.invoke('sources.update', { source: source_id, share: 'all' })
  await button('Client').click()
  await expect(ui.app.page.getByRole('dialog')).toContainText('Everyone shares one session')
  await press('Escape')
  await button('Watch').click()
  await expect(ui.app.page.getByRole('dialog', { name: 'Watch Local?' })).toContainText('cuts off')
})
