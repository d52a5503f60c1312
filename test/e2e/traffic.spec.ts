import { expect, test } from '@playwright/test'
import { stdioServer } from '../support/mcp-server/index.ts'
import { downloaded } from './support/downloads.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const ui = freshApp()
const { button, field, row, tab, expectSound } = ui

test('a failed Call leads to its command, its bug report and its Traffic', async () => {
  const { app } = ui
  const { page } = app
  const KEY = 'vault-9d1c7e3a5f2b8064'
  const target = {
    type: 'stdio',
    ...stdioServer({ stderr: `Using ${KEY}\n` }),
    env: { API_KEY: KEY },
  }
  const { source_id: source } = await app.invoke('sources.add', { name: 'Up', target })
  const run = (tool, message) =>
    app.invoke('calls.run', { source, tool, arguments_json: JSON.stringify({ message }) })
  await run('echo', 'Earlier')
  const { id } = await run('fail', MARKUP)
  async function choose(name) {
    await button('More for this Call').click()
    await page.getByRole('menuitem', { name }).click()
  }

  await app.goto(`/tasks?view=calls&call=${id}`)
  await choose('Copy as command')
  await expect
    .poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText()))
    .toBe(`toolwatch call fail --source Up --args '{"message":"${MARKUP}"}'`)
  await choose('Bug report…')
  await expect(field('Markdown')).toHaveValue(/Using ••••/)
  const shown = await field('Markdown').inputValue()
  expect(await downloaded(app, () => button('Save…').click())).toBe(shown)

  await choose('Show Traffic')
  await row('tools/call fail').click()
  await expect(page.getByRole('region', { name: 'Reply' })).toContainText('"isError": true')
  await expect(row('Earlier')).toHaveCount(0)
  await expectSound('dark')
  await button(`Call ${id}`).click()
  await field('Search Traffic').fill('earlier')
  await expect(row('tools/call fail')).toHaveCount(0)
  await run('echo', 'Earlier, again')
  await expect(row('tools/call echo')).toHaveCount(2)
  const exported = JSON.parse(await downloaded(app, () => button('Export Traffic').click()))
  expect(exported.messages.map((it) => it.message.params.name)).toEqual(['echo', 'echo'])

  await app.goto(`/playground?source=${source}&tool=echo`)
  // The drawer has room for a few rows only.
  await field('Search Traffic').fill('isError')
  await expect(row('tools/call fail')).toBeVisible()
  await tab('stderr').click()
  await expect(page.getByRole('log', { name: 'stderr' })).toContainText('Using ••••')
  await expectSound('light')
})
