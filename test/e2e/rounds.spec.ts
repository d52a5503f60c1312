import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { answeringClient, EVERYTHING_TARGET } from '../support/answering-client.ts'
import { appEnvironment } from './support/app.ts'
import { freshApp, MARKUP } from './support/screens.ts'

const ui = freshApp()
const pane = () => ui.app.page.getByRole('complementary', { name: 'Call' })
const rows = () => ui.app.page.getByRole('rowgroup').getByRole('row')
let client
let answer

test.beforeEach(async () => {
  const { app } = ui
  await app.look({ width: 1280, height: 800 })
  await app.invoke('sources.add', { name: 'Demo', target: EVERYTHING_TARGET })
  const { token } = await app.invoke('agents.add', { name: 'Bot', sources: ['Demo'] })
  answer = Promise.withResolvers()
  client = await answeringClient({
    env: appEnvironment(app.userHome, app.home),
    token,
    source: 'Demo',
    name: MARKUP,
    folder: join(app.userHome, 'shop'),
    elicit: () => answer.promise,
  })
})

test('a Call awaits its answer, and then shows the question and the answer as text', async () => {
  const asking = client.callTool({ name: 'trigger-elicitation-request', arguments: {} })
  await ui.app.goto('/tasks?view=tasks')
  await expect(rows()).toContainText([/shop.*2\.1\.3.*1 waiting/])
  await ui.app.goto('/tasks')
  await ui.row('Awaiting answer').click()
  await expect(pane().getByRole('group', { name: 'Question' })).toContainText('Please provide')

  answer.resolve({ action: 'accept', content: { name: MARKUP } })
  await asking
  await expect(pane().getByRole('group', { name: 'Answer' })).toContainText(`String${MARKUP}`)
  await expect(pane()).toContainText('Succeeded')
  await ui.expectSound('dark')
  await ui.button('Show as JSON').click()
  await expect(pane().getByRole('group', { name: 'Answer' })).toContainText('"action": "accept"')
  await client.close()
})

test('a read is in its Task, can be replayed, and is not behind a count of Analytics', async () => {
  await client.getPrompt({ name: 'simple-prompt' })
  await client.callTool({ name: 'echo', arguments: { message: 'hello' } })
  await client.close()
  await ui.app.goto('/tasks?view=tasks')
  await ui.main().getByRole('link', { name: '2', exact: true }).click()
  await expect(rows()).toHaveCount(2)
  await ui.row('simple-prompt').click()
  await expect(pane()).toContainText('The server returned the prompt.')
  await expect(pane()).not.toContainText(/Effect/i)
  await ui.expectSound('light')

  await pane().getByRole('link', { name: 'Replay' }).click()
  await expect(ui.button('Get')).toBeEnabled()
  await expect(ui.main()).toContainText('This is a simple prompt')
  expect((await ui.app.invoke('calls.list', { kind: 'prompt' })).calls).toHaveLength(1)

  await ui.app.goto('/analytics')
  const totals = ui.app.page.getByRole('region', { name: 'Totals' })
  await totals.getByRole('link', { name: /Succeeded/ }).click()
  await expect(rows()).toContainText([/echo/])
  await expect(rows()).toHaveCount(1)
})
