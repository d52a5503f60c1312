import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { testCli } from '../support/cli.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const ui = freshApp()
const { button, field, main, expectSound } = ui
const shown = (name: string) => ui.app.page.getByRole('group', { name }).locator('code')

test('an admin opens the team port, invites a member, and closes it again', async () => {
  const { id } = await ui.app.invoke('agents.add', { name: MARKUP })
  await ui.app.goto(`/agents/${id}`)
  await button('Invite').click()
  await button('Go to Settings').click()
  await field('Listen on').fill('7443')
  await button('Open the team port').click()
  await expect(main()).toContainText('Give the address as HOST:PORT')
  await field('Listen on').fill('127.0.0.1:0')
  await button('Open the team port').click()
  const fingerprint = await shown('Fingerprint').innerText()
  await expect(shown('Team address')).toContainText('https://127.0.0.1:')
  await field('Use my own certificate').check()
  await expect(button('Save')).toBeVisible()
  await expectSound('light')

  await ui.app.goto(`/agents/${id}`)
  await button('Invite').click()
  const [, ...command] = (await shown('Command for the member').innerText()).split(' ')
  await expectSound('dark')
  await button('Done').click()
  await using member = testCli()
  expect(await member.ok(...command)).toMatchObject({ fingerprint })

  await ui.app.goto('/settings?show=team')
  await button('Close the team port').click()
  await button('Close it').click()
  await expect(button('Open the team port')).toBeVisible()
})

test('a team port that is taken at the start shows on Status, and the gateway works', async () => {
  await using other = createServer()
  await once(other.listen(0, '127.0.0.1'), 'listening')
  const listen = `127.0.0.1:${other.address().port}`
  const { token } = await ui.app.invoke('agents.add', { name: 'Local' })
  await ui.app.relaunch(() =>
    writeFileSync(join(ui.app.home, 'team.json'), JSON.stringify({ listen })),
  )

  await ui.app.goto('/status')
  await expect(main()).toContainText('is already in use by another program')
  expect((await ui.callTool(token, 'mcp_none')).status).toBe(200)
})
