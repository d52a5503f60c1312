import { once } from 'node:events'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { testCli } from '../support/cli.ts'
import { launchApp } from './support/app.ts'
import { shownNatively } from './support/native.ts'

let cli, app

test.beforeEach(() => {
  cli = testCli()
})

test.afterEach(async () => {
  await app.close()
  await cli.close()
})

test('a headless engine that a person started hands over once they agree', async () => {
  const headless = await cli.serve()
  app = await launchApp({ home: cli.home, answers: ['Take over'] })
  expect(await app.invoke('system.status', {})).toMatchObject({ tenant_id: headless.tenant_id })
  expect((await headless.child).exitCode).toBe(0)
  expect((await shownNatively(app)).dialogs[0].detail).toContain(headless.url)
})

test('a taken port is named, and the one chosen in its place is saved', async () => {
  const squatter = createServer().listen(0, '127.0.0.1').unref()
  await once(squatter, 'listening')
  const taken = String(squatter.address().port)
  app = await launchApp({ home: cli.home, env: { TOOLWATCH_PORT: taken }, answers: ['Use port'] })
  const { port } = await app.invoke('settings.get', {})
  expect((await app.invoke('system.status', {})).url).toBe(`http://127.0.0.1:${port}`)
  const [dialog] = (await shownNatively(app)).dialogs
  expect(dialog.detail).toContain(`Port ${taken} is already in use`)
  expect(dialog.buttons).toEqual([`Use port ${port}`, 'Quit'])
  squatter.close()
})

test('a damaged database is named in a dialog and left as it is', async () => {
  const file = join(cli.home, 'toolwatch.db')
  const junk = 'not a database\n'.repeat(100)
  mkdirSync(cli.home)
  writeFileSync(file, junk)
  app = await launchApp({ home: cli.home })
  await expect
    .poll(async () => (await shownNatively(app)).dialogs)
    .toMatchObject([
      { message: 'Toolwatch cannot open its data', detail: expect.stringContaining(file) },
    ])
  expect(readFileSync(file, 'utf8')).toBe(junk)
})
