import { expect, test } from '@playwright/test'
import { writeBelow } from '../support/client-files.ts'
import { answerDialogs } from './support/native.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const ui = freshApp()

test('an export is previewed, refused once it has changed, and then applied', async () => {
  const { app } = ui
  await app.invoke('agents.add', { name: 'Old' })
  const target = {
    type: 'stdio',
    command: 'notes',
    args: ['${userHome}/notes'],
    env: { API_KEY: '${env:TOOLWATCH_INPUT_KEY}' },
  }
  const exported = {
    toolwatch_export: 2,
    connections: [{ name: MARKUP, target, enabled: false }],
    agents: [{ name: 'Writer', sources: [{ name: MARKUP }] }],
  }
  await answerDialogs(app, writeBelow(app.userHome, 'team.json', exported))
  await app.goto('/settings')
  await ui.button('Apply…').click()
  await expect(ui.main()).toContainText(`notes ${app.userHome}/notes`)
  await app.page.getByLabel('Also remove').check()
  await expect(ui.main()).toContainText('3 changes: 2 to add and 1 to remove')
  await ui.expectSound('dark')

  writeBelow(app.userHome, 'team.json', { ...exported, rules: [{ action: 'ask' }] })
  await ui.button('Apply 3 changes').click()
  await expect(app.page.getByRole('alert')).toContainText('changed since the preview')
  await expect(ui.main()).toContainText('Ask before all Calls')
  await ui.button('Apply 4 changes').click()
  await expect(ui.main()).toContainText('Applied 4 changes')
  await expect(app.page.getByRole('link', { name: MARKUP })).toBeVisible()
  expect((await app.invoke('agents.list', {})).agents).toMatchObject([{ name: 'Writer' }])
})
