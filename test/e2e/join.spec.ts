import { expect, test } from '@playwright/test'
import { testCli } from '../support/cli.ts'
import { textOf, writeClient } from '../support/client-files.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp({ env: { XDG_CONFIG_HOME: undefined } })

test('a member joins a team, gets a later Source, and takes the entries out', async () => {
  const { page, userHome } = ui.app
  await using admin = testCli()
  await admin.serve({ args: ['--port', '0', '--listen', '127.0.0.1:0'] })
  for (const name of ['Wiki', 'Shop'])
    await admin.ok('connection', 'add', name, '--url', (await ui.server()).url)
  await admin.ok('agent', 'add', 'Member', '--source', 'Wiki')
  const { invite } = await admin.ok('agent', 'invite', 'Member')
  const file = writeClient(userHome, 'cursor', { own: { command: 'never-run' } })
  const original = textOf(file)

  await ui.app.goto('/clients')
  await page.getByRole('link', { name: 'Join a team' }).click()
  await ui.field('Invite').fill(invite.slice(0, -1))
  await ui.field('Cursor').check()
  await ui.button('Join').click()
  await expect(page.getByRole('alert')).toContainText('not a whole invite')
  await ui.field('Invite').fill(invite)
  await ui.button('Join').click()
  await expect(ui.main()).toContainText('Cursor has the team’s entries: wiki.')
  await expect(page.getByText('In a team', { exact: true })).toBeVisible()
  await ui.expectSound('light')

  await admin.ok('agent', 'assign', 'Member', 'Shop')
  await page.getByRole('link', { name: 'Set up a client' }).click()
  await expect(ui.main()).toContainText('Its team’s Sources have changed')
  await page.getByRole('link', { name: 'Join a team' }).click()
  await ui.button('Update Cursor').click()
  await expect(ui.main()).toContainText('Cursor has the team’s entries: wiki, shop.')

  await ui.button('Take out of Cursor').click()
  await ui.button('Take out').click()
  await expect(page.getByRole('list', { name: 'Clients in a team' })).toBeHidden()
  expect(textOf(file)).toBe(original)
})
