import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { launchApp } from './support/app.ts'
import { answerDialogs } from './support/native.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp()
const { button, main } = ui
const notice = (title) => ui.app.page.getByRole('status').filter({ hasText: title })

async function addBoth() {
  const token = 'crm-7f3a9c1e5b2d8046'
  const { url } = await ui.server({ token })
  const auth = { mode: 'bearer', token }
  await ui.app.invoke('sources.add', { name: 'crm', target: { type: 'http', url, auth } })
  const target = { type: 'stdio', command: 'orders-server' }
  await ui.app.invoke('sources.add', { name: 'orders', target, wait: false })
}

test('Settings exports, backs up and restores, and keeps the list of what is left to do', async () => {
  const { page, userHome } = ui.app
  const [exported, backup] = [join(userHome, 'export.json'), join(userHome, 'backup.db')]
  await addBoth()
  await ui.app.goto('/settings')
  await answerDialogs(ui.app, exported, backup, exported, backup)
  await button('Export…').click()
  await expect(page.getByText(`Saved ${exported}`)).toBeVisible()
  expect(JSON.parse(readFileSync(exported, 'utf8')).connections).toHaveLength(2)
  await button('Back up…').click()
  await expect(page.getByText(`Saved ${backup}`)).toBeVisible()
  await ui.app.invoke('sources.remove', { source: 'crm' })

  for (const outcome of ['export.json cannot be restored', 'The backup is restored']) {
    await button('Restore…').click()
    await button('Restore').click()
    await expect(page.getByText(outcome)).toBeVisible()
  }
  await expect(notice('Secrets to enter again')).toContainText('crm: bearer token')
  await notice('Disabled until').getByRole('link', { name: 'orders' }).click()
  await expect(page.getByRole('heading', { name: 'orders' })).toBeVisible()
  await ui.app.goto('/status')
  await main().getByRole('link', { name: '2 things to do' }).click()
  await expect(notice('Secrets to enter again')).toContainText('crm: bearer token')
  await ui.expectSound('dark')
  await button('Dismiss').click()
  await expect(main()).not.toContainText('The backup is restored')
})

test('a restore that waits for a Call says so, and can be cancelled', async () => {
  const file = join(ui.app.userHome, 'backup.db')
  await ui.app.invoke('backup.create', { file })
  const { url } = await ui.server()
  await ui.app.invoke('sources.add', { name: 'slow', target: { type: 'http', url } })
  const long = ui.app.invoke('calls.run', { tool: 'mcp_hold', arguments_json: '{}' })
  await ui.app.goto('/settings')
  await answerDialogs(ui.app, file)
  await button('Restore…').click()
  await button('Restore').click()
  await notice('waiting for 1 running Call').getByRole('button', { name: 'Cancel' }).click()
  await expect(main()).toContainText('Nothing was changed')
  await ui.app.invoke('calls.run', { tool: 'mcp_release', arguments_json: '{}' })
  expect((await long).outcome).toBe('succeeded')
})

test('the app offers to restore a backup when its database is damaged', async () => {
  const file = join(ui.app.userHome, 'backup.db')
  await ui.app.invoke('agents.add', { name: 'Bot' })
  await ui.app.invoke('backup.create', { file })
  const home = ui.app.userHome
  writeFileSync(join(home, 'toolwatch.db'), 'Not a database. '.repeat(500))
  const damaged = await launchApp({ home, answers: ['Restore a backup…', file] })
  try {
    expect((await damaged.invoke('agents.list', {})).agents).toMatchObject([{ name: 'Bot' }])
  } finally {
    await damaged.close()
  }
})

test('a failed restore shows its own error after a failed export', async () => {
  const { page, userHome } = ui.app
  const notes = join(userHome, 'notes.txt')
  writeFileSync(notes, 'Not a backup')
  await ui.app.goto('/settings')
  await answerDialogs(ui.app, join(notes, 'export.json'), notes)
  await button('Export…').click()
  await expect(main().getByText('export.json')).toBeVisible()
  await button('Restore…').click()
  await button('Restore').click()
  await expect(page.getByText('notes.txt cannot be restored')).toBeVisible()
})
