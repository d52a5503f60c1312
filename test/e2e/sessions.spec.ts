import { basename, join } from 'node:path'
import { expect, test } from '@playwright/test'
import { openClientWindow } from '../support/client-window.ts'
import { stdioServer } from '../support/mcp-server/index.ts'
import { appEnvironment } from './support/app.ts'
import { answerDialogs } from './support/native.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const windows = []
test.afterEach(() => Promise.all(windows.splice(0).map((window) => window.close())))
const ui = freshApp()

/** Adds these commands, and gives the function that opens a session with one of them. */
async function withCommands(...names) {
  const { app } = ui
  for (const name of names) {
    await app.invoke('sources.add', { name, target: { type: 'stdio', ...stdioServer() } })
  }
  const { token } = await app.invoke('agents.add', { name: 'Editor', sources: names })
  const env = appEnvironment(app.userHome, app.home)
  return async (source, name) => {
    windows.push(await openClientWindow({ env, token, source, name, cwd: app.userHome }))
    return windows.at(-1)
  }
}

async function gotoSource(source, tab = 'overview') {
  const { source_id } = await ui.app.invoke('sources.get', { source })
  await ui.app.goto(`/sources/${source_id}?tab=${tab}`)
  return source_id
}

test('Status shows a client’s sessions as one group, as they come and go', async () => {
  const open = await withCommands('browser', 'git')
  await ui.app.goto('/status?tab=sessions')
  await expect(ui.row(/Toolwatch/)).toContainText('2 processes')
  const browser = await open('browser', MARKUP)
  const git = await open('git', MARKUP)
  const pids = [await browser.pid(), await git.pid()]
  await expect(ui.tab('Sessions 2')).toBeVisible()
  await expect(ui.row(/Editor/)).toContainText(/2 processes\d+ MiB/)
  await expect(ui.row(/Editor/)).toContainText(ui.app.userHome)
  await ui.app.page.getByRole('grid', { name: 'Sessions' }).press('ArrowDown')
  await ui.app.page.keyboard.press('Enter')
  await expect(ui.row(/^browser/)).toContainText(`pid ${pids[0]}`)
  await expect(ui.row(/^git/)).toContainText(`pid ${pids[1]}`)
  await ui.expectSound('dark')
  await git.close()
  await expect(ui.tab('Sessions 1')).toBeVisible()
  await expect(ui.row(`pid ${pids[1]}`)).toHaveCount(0)
})

test('a Call at a Source endpoint is listed under the name that its client called', async () => {
  const open = await withCommands('browser', 'git')
  await (await open('git')).pid()
  const name = () => ui.app.page.getByRole('grid').getByText('process', { exact: true })
  await ui.app.goto('/analytics?by=tool')
  await expect(name()).toBeVisible()
  await ui.app.goto('/tasks?view=tasks')
  await expect(ui.row(/Editor/).getByText('process', { exact: true })).toBeVisible()
  await ui.app.goto('/tasks')
  await name().click()
  await expect(ui.app.page.getByRole('heading', { name: 'process', exact: true })).toBeVisible()
  await expect(ui.row(/process · git/)).toBeVisible()
  await expect(ui.main()).toContainText('Model namemcp_git_process')
})

test('whatever would cut a session says whose it is, and Cancel leaves it alone', async () => {
  const open = await withCommands('browser', 'git')
  const window = await open('browser')
  const pid = await window.pid()
  const { page } = ui.app
  const dialog = page.getByRole('dialog')
  async function cancel() {
    await expect(dialog).toContainText(`1 live session: Editor in ${basename(ui.app.userHome)}`)
    await dialog.getByRole('button', { name: 'Cancel' }).click()
    await expect(dialog).toBeHidden()
  }
  const id = await gotoSource('browser', 'settings')
  await ui.field('Working folder').fill(ui.app.home)
  await ui.button('Save').click()
  await cancel()
  await ui.button('Policy: Allowing calls').click()
  await page.getByRole('menuitem', { name: 'Disabled' }).click()
  await cancel()
  await ui.button('More actions').click()
  await page.getByRole('menuitem', { name: 'Delete' }).click()
  await cancel()
  // The Playground restarts only its own process, so it has nothing to ask.
  await ui.app.goto(`/playground?source=${id}&tool=echo`)
  await ui.button('Restart and run').click()
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('Succeeded')
  await answerDialogs(ui.app, join(ui.app.userHome, 'backup.db'))
  await ui.app.goto('/settings')
  await ui.button('Restore…').click()
  await cancel()

  // Nobody uses this one, so nothing is asked.
  await gotoSource('git')
  const pidOfGit = async () =>
    (await ui.app.invoke('sessions.list', { source: 'git' })).processes[0]?.pid
  const before = await pidOfGit()
  await ui.button('Restart').click()
  await expect.poll(pidOfGit).not.toBe(before)
  expect(await window.pid()).toBe(pid)

  await gotoSource('browser')
  await expect(page.getByRole('link', { name: '1 live session' })).toBeVisible()
  await ui.button('Restart').click()
  await dialog.getByRole('button', { name: 'Restart' }).click()
  await expect.poll(() => window.pid().catch(() => pid)).not.toBe(pid)
})

test('a Connection’s sharing and timeout are saved, and the timeout can be emptied', async () => {
  await withCommands('browser')
  const saved = () => ui.app.invoke('sources.get', { source: 'browser' })
  const { page } = ui.app
  const id = await gotoSource('browser', 'settings')
  await page.getByRole('switch', { name: 'Follow the client' }).check({ force: true })
  await ui.field('Call timeout, in seconds').fill('5')
  await ui.button('Save').click()
  await expect.poll(saved).toMatchObject({ follow_client: true, timeout_seconds: 5 })
  const { mcp_url } = await ui.app.invoke('system.status', {})
  await expect(page.getByText(`${mcp_url}/${id}`)).toBeVisible()
  await ui.tab('Settings').click()
  await page.getByRole('radio', { name: 'One for all' }).check()
  await ui.field('Call timeout, in seconds').fill('')
  await ui.button('Save').click()
  await expect.poll(saved).toMatchObject({ share: 'all', timeout_seconds: null })
})

test('what the strict contract holds back is said, with a switch in one click', async () => {
  const { url } = await ui.server({ capabilities: { tools: {}, resources: {} } })
  await ui.app.invoke('sources.add', { name: 'docs', target: { type: 'http', url } })
  const said = ui.app.page.getByText('The strict contract holds back this server’s resources.')
  await gotoSource('docs', 'settings')
  await ui.button('Test').click()
  await expect(said).toBeVisible()
  await expect(ui.button('Use the extended contract')).toBeVisible()
  await ui.tab('Overview').click()
  await expect(ui.app.page.getByRole('heading', { name: 'Details' })).toBeVisible()
  await ui.button('Use the extended contract').click()
  await expect(said).toBeHidden()
  expect((await ui.app.invoke('sources.get', { source: 'docs' })).contract).toBe('extended')
})
