import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { deskProject } from '../support/desk-server.ts'
import { seriousViolations } from './support/axe.ts'
import { answerDialogs } from './support/native.ts'
import { freshApp } from './support/screens.ts'

// A login shell may have an older Node than the tests.
const ui = freshApp({ env: { SHELL: '' } })

test('a Task is saved and run at once, and its failing step opens in the Playground', async () => {
  const { app } = ui
  const { page } = app
  const desk = deskProject(app.userHome)
  await app.invoke('sources.add', { name: 'desk', target: desk.target })
  const call = (tool, args, answers_json = []) =>
    app.invoke('calls.run', {
      source: 'desk',
      tool,
      arguments_json: JSON.stringify(args),
      answers_json,
    })
  const opened = await call('open_ticket', { title: 'No ink' })
  const { id } = JSON.parse(JSON.parse(opened.result_json).content[0].text)
  const closed = await call('close_ticket', { id }, ['{"action":"accept","content":{"sure":true}}'])

  await app.goto(`/tasks?call=${closed.id}`)
  await page.getByRole('button', { name: 'Save as test' }).click()
  const dialog = page.getByRole('dialog', { name: 'Save as test' })
  const preview = dialog.getByRole('region', { name: 'Preview' })
  await expect(preview).toContainText(`No step gives ${id}`)
  await dialog.getByText('Its whole Task').click()
  await expect(preview).toContainText('Ticket ${ticket_id} is closed.')
  const file = join(desk.folder, 'toolwatch.test.yaml')
  await expect(dialog.getByLabel('File')).toHaveValue(file)
  await dialog.getByLabel('Name').fill('closing asks first')
  await expect(preview).toContainText('name: closing asks first')
  expect(await seriousViolations(page)).toEqual([])
  await dialog.getByRole('button', { name: 'Save and run' }).click()

  const main = page.getByRole('main')
  await expect(main.getByText('1 passed')).toBeVisible()
  await expect(main.getByText('node server.js', { exact: true })).toBeVisible()
  expect(readFileSync(file, 'utf8')).toContain('name: closing asks first')

  desk.edit('closed', 'archived')
  await main.getByRole('button', { name: 'Run all' }).click()
  await expect(main.getByText('Failed at step 2, call close_ticket')).toBeVisible()
  await expect(main.getByLabel('Expected')).toContainText('is closed.')
  await expect(main.getByLabel('Got')).toContainText('is archived.')
  expect(await seriousViolations(page)).toEqual([])

  await main.getByRole('button', { name: 'Open in the Playground' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Open', exact: true }).click()
  await expect(page).toHaveURL(/playground\?.*tool=close_ticket/)
  // The first step ran again there, and the step has the ticket that it made.
  const [{ id: again }] = (await app.invoke('calls.list', {})).calls
  const { result_json } = await app.invoke('calls.get', { id: again })
  const ticket = JSON.parse(JSON.parse(result_json).content[0].text).id
  expect(ticket).not.toBe(id)
  await expect(main).toContainText(ticket)
})

test('the example runs offline, and an opened file asks for its variables', async () => {
  const { app } = ui
  const main = app.page.getByRole('main')
  await app.page.getByRole('link', { name: 'Tests' }).click()
  await main.getByRole('button', { name: 'Run a refund asks first' }).click()
  await expect(main.getByText('1 passed')).toBeVisible()

  const desk = deskProject(app.userHome)
  const text = `server: { command: node, args: [server.js] }
tests: [{ name: echo, steps: [{ call: echo, args: { a: '\${env:DESK_PIN}' }, expect: { text: a } }] }]`
  await answerDialogs(app, desk.write('desk.yaml', text.replace('expect', 'expcet')))
  await main.getByRole('button', { name: 'Open a file…' }).click()
  await expect(main.getByRole('alert')).toContainText('desk.yaml:2: Unknown key "expcet".')
  const file = desk.write('desk.yaml', text)
  await main.getByRole('button', { name: 'Read it again' }).click()
  await main.getByLabel('DESK_PIN').fill('4711')
  await main.getByRole('button', { name: 'Run all' }).click()
  await expect(main.getByText('1 passed')).toBeVisible()
  expect((await app.invoke('tests.recent', {})).files).toEqual([file])
  await main.getByRole('button', { name: 'Take desk.yaml off this list' }).click()
  await expect(main.getByRole('link', { name: /desk.yaml/ })).toHaveCount(0)
})
