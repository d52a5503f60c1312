import { expect, test } from '@playwright/test'
import { decodeJwt, exportJWK, generateKeyPair } from 'jose'
import { createToolHost } from '../../src/sdk/index.ts'
import { seriousViolations } from './support/axe.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp()
test.beforeEach(() => ui.app.goto('/settings'))

const shownToken = () =>
  ui.app.page.getByRole('group', { name: 'Token' }).locator('code').innerText()
const press = (name) => ui.app.page.getByRole('button', { name, exact: true }).last().click()

test('a Tool Host is added, turns Active when its program starts, and is cut off by a rotation', async () => {
  const { page } = ui.app
  await press('Add a Tool Host')
  await page.getByRole('textbox', { name: 'Name', exact: true }).fill('<b>Orders</b>')
  await page.keyboard.press('Enter')
  const token = await shownToken()
  expect(await seriousViolations(page)).toEqual([])
  await press('Done')

  const refused = Promise.withResolvers()
  const { url } = await ui.app.invoke('system.status', {})
  await createToolHost({ url, token, onError: refused.resolve })
    .tool('now', {}, () => 'noon')
    .start()
  await expect(page.getByRole('row', { name: '<b>Orders</b>' })).toContainText(/Active.*1 Tool/)

  await press('Rotate token')
  await press('Rotate')
  expect(await shownToken()).not.toBe(token)
  await press('Done')
  expect((await refused.promise).message).toContain('refused this host token')
})

test('an API token is issued for a public key, and not for a private one', async () => {
  const { page } = ui.app
  const keys = await generateKeyPair('ES256', { extractable: true })
  const key = page.getByRole('textbox', { name: 'Public key' })
  await press('Issue a token')
  await key.fill(JSON.stringify(await exportJWK(keys.privateKey)))
  await press('Issue')
  await expect(page.getByRole('alert')).toContainText('Give only the public key')
  expect(await seriousViolations(page)).toEqual([])
  await key.fill(JSON.stringify(await exportJWK(keys.publicKey)))
  await press('Issue')
  expect(decodeJwt(await shownToken()).permissions).toEqual(['tools:read_catalog'])
})
