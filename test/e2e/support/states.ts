import { expect } from '@playwright/test'
import { INVOKE_CHANNEL } from '../../../src/shared/ipc.ts'
import type { App } from './app.ts'

const READ_FAULT = 'The disk could not be read.'

/**
 * Holds the window's requests for one operation, between the page and the engine. `fail` answers
 * them, and those to come, with an error; `release` lets them through again.
 */
export async function holdRead(app: App, operation: string) {
  const gate = await app.electron.evaluateHandle(
    ({ ipcMain }, { channel, held }) => {
      // Electron has no public way to get a handler back.
      const handlers = ipcMain._invokeHandlers
      const answer = handlers.get(channel)
      const { promise, resolve } = Promise.withResolvers()
      handlers.set(channel, async (event, name, input) => {
        const error = name === held && (await promise)
        return error ? JSON.stringify({ error }) : answer(event, name, input)
      })
      return { settle: resolve, remove: () => void handlers.set(channel, answer) }
    },
    { channel: INVOKE_CHANNEL, held: operation },
  )
  return {
    fail: () =>
      gate.evaluate((it, message) => it.settle({ code: 'internal', message }), READ_FAULT),
    release: () =>
      gate.evaluate((it) => {
        it.remove()
        it.settle()
      }),
  }
}

/** Opens `route` afresh and takes its read of `operation` through Loading, Unavailable and Retry. */
export async function expectLoadingThenUnavailable(app: App, route: string, operation: string) {
  const main = app.page.getByRole('main')
  const unavailable = main.getByRole('alert').filter({ hasText: 'Unavailable' }).first()
  await app.goto(route)
  const read = await holdRead(app, operation)
  try {
    await app.page.reload()
    await expect(main.getByRole('status').filter({ hasText: 'Loading' }).first()).toBeVisible()
    await read.fail()
    await expect(unavailable).toContainText(READ_FAULT)
  } finally {
    await read.release()
  }
  await unavailable.getByRole('button', { name: 'Retry' }).click()
  await expect(unavailable).toBeHidden()
}
