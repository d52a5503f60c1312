import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import Database from 'better-sqlite3'
import { execa } from 'execa'
import { HOUR } from '../../src/shared/time.ts'
import { openClientWindow } from '../support/client-window.ts'
import { appEnvironment, ROOT } from './support/app.ts'
import { freshApp } from './support/screens.ts'

const SERVER = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js')
const WAITS = 'Waits for a client'
const NO_PLAYGROUND = 'This server runs only for a client'

let id, agent, window
test.afterEach(() => window?.close())
const ui = freshApp()

test.beforeEach(async () => {
  const args = [SERVER, '${env:TOOLWATCH_INPUT_WORKSPACEFOLDER}']
  const target = { type: 'stdio', command: process.execPath, args }
  id = (await ui.app.invoke('sources.add', { name: 'files', target, follow_client: true }))
    .source_id
  agent = await ui.app.invoke('agents.add', { name: 'Editor', sources: [id] })
})

async function useFromClient() {
  const { userHome: cwd, home } = ui.app
  const env = appEnvironment(cwd, home)
  window = await openClientWindow({ env, token: agent.token, source: id, cwd, args: [SERVER, cwd] })
  await window.client.listTools()
}

/** As if Toolwatch had run on for three hours since all that is on record. */
function letHoursPass() {
  const db = new Database(join(ui.app.home, 'toolwatch.db'))
  const ago = 3 * HOUR
  db.exec(`
    UPDATE checks SET finished_at = finished_at - ${ago};
    UPDATE sources SET created_at = created_at - ${ago}, observed_at = observed_at - ${ago};
    UPDATE uptime SET since = since - ${ago}`)
  db.close()
}

test('a Source that no client has used yet waits for one, and can be checked once it has one', async () => {
  await ui.app.goto('/status')
  await expect(ui.row(/^files/)).toContainText(WAITS)
  await expect(ui.row(/^files/)).toContainText('next when used')
  await ui.app.goto(`/playground?source=${id}`)
  await expect(ui.main()).toContainText(NO_PLAYGROUND)
  await ui.app.goto(`/sources/${id}`)
  await expect(ui.main().getByRole('img', { name: new RegExp(`^${WAITS} for`) })).toBeVisible()
  await expect(ui.button('Check now')).toBeDisabled()
  await ui.button('Check now').focus()
  await expect(ui.app.page.getByRole('tooltip')).toContainText('only while a client uses it')

  await useFromClient()
  await expect(ui.main().getByRole('link', { name: '1 live session' })).toBeVisible()
  const source = () => ui.app.invoke('sources.get', { source: id })
  await expect.poll(source).toMatchObject({ freshness: 'active', checking: false })
  const before = (await source()).last_check.finished_at
  await ui.button('Check now').click()
  await expect.poll(async () => (await source()).last_check.finished_at).not.toBe(before)
  await ui.app.goto(`/playground?source=${id}&tool=read_file`)
  await expect(ui.main()).toContainText(NO_PLAYGROUND)
  await expect(ui.button('Restart and run')).toBeDisabled()
  await expect(ui.main()).not.toContainText('Press Run')
})

test('the time between its sessions is shown nowhere as an expiry or an outage', async () => {
  await useFromClient()
  await window.close()
  await ui.app.relaunch(letHoursPass)
  const waited = () => ui.main().getByRole('img', { name: new RegExp(`${WAITS} for 2 h`) })
  const screens = {
    '/status': waited,
    [`/sources/${id}`]: waited,
    [`/catalog?source=${id}&tool=read_file`]: () => ui.main().getByText('only while a client'),
    [`/agents/${agent.id}`]: () => ui.row(/read_file/).getByText(WAITS),
  }
  for (const [route, shown] of Object.entries(screens)) {
    await ui.app.goto(route)
    await expect(shown()).toBeVisible()
    await expect(
      ui
        .main()
        .getByText(/expired/i)
        .and(ui.main().locator(':not(option)')),
    ).toHaveCount(0)
    await expect(ui.main().getByRole('img', { name: /expired/i })).toHaveCount(0)
  }
  await ui.expectSound('dark')
  const env = appEnvironment(ui.app.userHome, ui.app.home)
  const { stdout } = await execa(process.execPath, [join(ROOT, 'bin/toolwatch.js'), 'tools'], {
    env,
  })
  expect(stdout).toMatch(/read_file +waits for a client/)
  expect((await ui.app.invoke('report.get', {})).outages).toEqual([])
})
