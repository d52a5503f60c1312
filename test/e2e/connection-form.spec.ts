import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { startGuardedServer } from '../main/engine/live/logins/authorization-server.ts'
import { selfSignedCertificate } from '../support/mcp-server/index.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp()
const { button, field, tab, main } = ui
const key = 'key-5b8e1f7a9c3d2046'

async function startAdding(name, url, authentication) {
  await ui.app.goto('/sources/new')
  await field('Name').fill(name)
  await field('URL').fill(url)
  await field('Authentication').selectOption(authentication)
}

async function saveAndExpectActive() {
  await button('Save').click()
  await expect(ui.app.page.locator('header')).toContainText('Active')
}

async function openSettings(name, target) {
  const { source_id } = await ui.app.invoke('sources.add', { name, target, enabled: false })
  await ui.app.goto(`/sources/${source_id}`)
  await tab('Settings').click()
}

const savedTarget = async (source) => (await ui.app.invoke('sources.get', { source })).target

test('a lock shows which values are secret, and changes that either way', async () => {
  const env = { PAGE_ID: 'x7Gq2mZ41', MODE: 'fast' }
  await openSettings('Notes', { type: 'stdio', command: 'notes', args: ['--port', '80'], env })
  await expect(field('Value of variable 1')).toHaveValue('Stored in the keychain')
  await expect(button('Keep variable 1 secret')).toHaveAttribute('aria-pressed', 'true')
  await expect(button('Keep argument 2 secret')).toHaveAttribute('aria-pressed', 'false')
  await ui.expectSound('light')

  await button('Keep variable 1 secret').click()
  await button('Keep variable 2 secret').click()
  await field('Value of variable 2').fill('slow')
  await button('Save').click()
  await expect
    .poll(async () => (await savedTarget('Notes')).env)
    .toEqual({ PAGE_ID: 'x7Gq2mZ41', MODE: '‹secret-2›' })
})

test('after a restore, a secret that is gone says so and can be entered again', async () => {
  const { url } = await ui.server()
  const file = join(ui.app.userHome, 'backup.db')
  await openSettings('Ledger', { type: 'http', url, auth: { mode: 'bearer', token: key } })
  await ui.app.invoke('backup.create', { file })
  await ui.app.invoke('sources.update', { source: 'Ledger', target: { type: 'http', url } })
  await ui.app.invoke('backup.restore', { file })

  await expect(field('Token')).toHaveValue('Missing: enter it again')
  await ui.expectSound('dark')
  await button('Replace Token').click()
  await field('Token').fill(key)
  await button('Save').click()
  await expect(field('Token')).toBeHidden()
  await tab('Settings').click()
  await expect(field('Token')).toHaveValue('Stored in the keychain')
})

test('an API key, its header and a CA file are saved and used', async () => {
  const { tls, caFile } = selfSignedCertificate(ui.app.userHome)
  const { url, requests } = await ui.server({ tls })
  await startAdding('Ledger', url, 'api_key')
  await field('Key header').fill('X-Ledger-Key')
  await field('API key').fill(key)
  await field('CA file').fill(caFile)
  await saveAndExpectActive()
  expect(requests.at(-1).headers['x-ledger-key']).toBe(key)
  await tab('Settings').click()
  await expect(field('API key')).toHaveValue('Stored in the keychain')
  await expect(field('CA file')).toHaveValue(caFile)
})

test('unsaved edits outlive the tab until they are discarded', async () => {
  async function leaveAndReturn() {
    await tab('Traffic').click()
    await expect(field('Name')).toBeHidden()
    await tab('Settings').click()
  }
  const auth = { mode: 'api_key', header: 'X-Ledger-Key', key }
  await openSettings('Ledger', { type: 'http', url: (await ui.server()).url, auth })
  await field('Name').fill('Books')
  await field('Key header').fill('X-Books-Key')
  await leaveAndReturn()
  await expect(field('Name')).toHaveValue('Books')
  await expect(field('Key header')).toHaveValue('X-Books-Key')
  await expect(main()).toContainText('Unsaved changes')
  await button('Discard').click()
  await leaveAndReturn()
  await expect(field('Name')).toHaveValue('Ledger')
  await expect(button('Save')).toBeDisabled()
})

test('a new Connection’s form outlives its screen until it is cancelled', async () => {
  await startAdding('Half done', 'https://half.example/mcp', 'bearer')
  await ui.app.goto('/catalog')
  await expect(field('URL')).toBeHidden()
  await ui.app.goto('/sources/new')
  await expect(field('Name')).toHaveValue('Half done')
  await expect(field('Authentication')).toHaveValue('bearer')
  await button('Cancel').click()
  await expect(field('URL')).toBeHidden()
  await ui.app.goto('/sources/new')
  await expect(field('Name')).toHaveValue('')
})

test('OAuth client credentials and their scope are saved and used', async () => {
  const { server, tokens, close } = await startGuardedServer()
  try {
    await startAdding('Robot', server.url, 'client_credentials')
    await field('Client id').fill('robot')
    await field('Client secret').fill('robot-secret-value')
    await field('Scope').fill('ledger')
    await saveAndExpectActive()
    expect(tokens.scope).toBe('ledger')
    await tab('Settings').click()
    await expect(field('Client secret')).toHaveValue('Stored in the keychain')
  } finally {
    await close()
  }
})
