import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'
import { expect, test } from '@playwright/test'
import { openClientWindow } from '../support/client-window.ts'
import { appEnvironment, ROOT } from './support/app.ts'
import { shownNatively } from './support/native.ts'
import { pressTwice } from './support/presses.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const SERVER = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')

const env: Record<string, string> = {}
let programs, folder, window

// The app asks the session bus whether anything shows tray icons.
test.beforeAll(() => {
  programs = mkdtempSync(join(tmpdir(), 'toolwatch-programs-'))
  writeFileSync(join(programs, 'dbus-send'), '#!/bin/sh\necho boolean true', { mode: 0o755 })
  env.PATH = programs + delimiter + process.env.PATH
})
test.afterAll(() => rmSync(programs, { recursive: true }))
test.afterEach(() => window?.close())
const ui = freshApp({ env })

test.beforeEach(async () => {
  const { invoke, userHome, home } = ui.app
  folder = join(userHome, 'project')
  mkdirSync(folder)
  const target = { type: 'stdio', command: process.execPath, args: [SERVER, folder] }
  await invoke('sources.add', { name: 'files', target })
  const { token } = await invoke('agents.add', { name: 'Editor', sources: ['files'] })
  await invoke('rules.add', { action: 'ask', agent: 'Editor', effects: ['changes'] })
  const client = { env: appEnvironment(userHome, home), token, source: 'files', cwd: folder }
  window = await openClientWindow(client)
})

const held = () => ui.app.page.getByRole('region', { name: 'Held Call' })
const shown = () => held().getByRole('region', { name: 'Arguments' })
const sign = () => ui.app.page.getByRole('navigation').getByRole('link', { name: /held/ })
const native = () => shownNatively(ui.app)

function write(name: string, content = 'text', signal?: AbortSignal) {
  const call = { name: 'write_file', arguments: { path: join(folder, name), content } }
  return window.client.callTool(call, undefined, { signal, timeout: test.info().timeout })
}

async function press(...keys: string[]) {
  for (const key of keys) await ui.app.page.keyboard.press(key)
}

/** Goes to the oldest held Call, which must be this one, and waits until it can be answered. */
async function read(name: string) {
  await press('ControlOrMeta+j')
  await expect(shown()).toContainText(name)
  await expect(shown()).toBeFocused()
  await expect(ui.button('Allow once')).toBeEnabled()
}

test('an Agent’s Call is held, noticed, read and answered by keyboard alone', async () => {
  const content = `${MARKUP}\nsecond\u200bline`
  const first = write('first.txt', content)
  const asks = 'Editor asks to call write_file'
  await expect(sign()).toContainText('1 Call held')
  await expect(ui.main().getByRole('link', { name: /Call held/ })).toContainText(
    /write_file.*\d:\d\d left.*project.*first\.txt/,
  )
  await expect.poll(async () => (await native()).standing).toEqual([asks])
  await expect
    .poll(async () => (await native()).tray)
    .toEqual(expect.arrayContaining(['1 Call held', expect.stringContaining(asks)]))
  await expect(ui.app.page).toHaveTitle(/^1 Call held/)
  await ui.expectSound('dark')

  await read('first.txt')
  await expect(shown()).toContainText(`${MARKUP}\nsecond‹U+200B›line`)
  await expect(held()).toContainText(/AgentEditor.*Folder.*project.*EffectUpdate/)
  await expect(held().getByRole('link', { name: /^Ask before Calls by Editor/ })).toBeVisible()
  await ui.expectSound('light')
  expect(existsSync(join(folder, 'first.txt'))).toBe(false)
  await press('Tab', 'Enter')
  expect((await first).isError).toBeFalsy()
  expect(readFileSync(join(folder, 'first.txt'), 'utf8')).toBe(content)
  await expect(held().getByRole('status')).toContainText('Allowed onceSucceeded')
  await expect(sign()).toBeHidden()
  await expect.poll(async () => (await native()).standing).toEqual([])
  await ui.expectSound('dark')

  const second = write('second.txt')
  await expect(sign()).toBeVisible()
  await read('second.txt')
  await press('Tab', 'Tab', 'Tab')
  await ui.app.page.keyboard.type('Use notes.md instead')
  await press('Enter')
  expect(await second).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('Use notes.md instead') }],
  })
  expect(existsSync(join(folder, 'second.txt'))).toBe(false)

  const third = write('third.txt')
  await expect(ui.app.page.getByRole('link', { name: 'Next held Call' })).toBeVisible()
  await read('third.txt')
  await press('Tab', 'Tab', 'Enter')
  await third
  await write('fourth.txt')
  expect(['third.txt', 'fourth.txt'].map((name) => existsSync(join(folder, name)))).toEqual([
    true,
    true,
  ])
})

test('no press answers a Call that came or stayed behind, and a note outlives its Call', async () => {
  const { app } = ui
  const waiting = async () =>
    (await app.invoke('held.list', {})).calls.map((call) => call.arguments_json)
  const givingUp = new AbortController()
  const abandoned = write('abandoned.txt', 'text', givingUp.signal).catch(() => 'gave up')
  await expect.poll(async () => (await native()).standing).toHaveLength(1)
  await app.electron.evaluate(() => globalThis.native.notifications[0].emit('click'))
  await expect(shown()).toContainText('abandoned.txt')
  await ui.field('Note to the Agent').pressSequentially('Not that')

  const allowed = write('allowed.txt')
  await expect(sign()).toContainText('2 Calls held')
  void write('unseen.txt').catch(() => undefined)
  await expect(sign()).toContainText('3 Calls held')
  await expect
    .poll(async () => (await native()).standing)
    .toEqual(['Editor asks to call write_file, and 2 more'])
  givingUp.abort()
  expect(await abandoned).toBe('gave up')
  await expect(held().getByRole('status')).toContainText('Your note was not sent')
  await app.page.keyboard.type(' one')
  await press('Enter', 'Shift+Tab', 'Enter')
  await expect(shown()).toContainText('abandoned.txt')

  await read('allowed.txt')
  expect(await waiting()).toHaveLength(2)
  await press('Tab')
  await pressTwice(app.page, 'Enter', { between: () => allowed })
  await press('Enter')
  await expect(held().getByRole('status')).toContainText('Allowed once')
  expect(await waiting()).toEqual([expect.stringContaining('unseen.txt')])

  await app.goto('/status')
  await sign().click()
  await ui.row(/Note not sent/).click()
  await expect(ui.field('Note to the Agent')).toHaveValue('Not that one')
})
