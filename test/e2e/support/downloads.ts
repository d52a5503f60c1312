import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from '@playwright/test'
import type { App } from './app.ts'

/** The text of the file that `start` has the window save. */
export async function downloaded(app: App, start: () => Promise<void>): Promise<string> {
  const file = join(app.userHome, crypto.randomUUID())
  const saving = await app.electron.evaluateHandle(
    ({ session }, path) => ({
      done: new Promise((resolve) => {
        session.defaultSession.once('will-download', (_, download) => {
          download.setSavePath(path)
          download.once('done', (_done, state) => resolve(state))
        })
      }),
    }),
    file,
  )
  await start()
  expect(await saving.evaluate(({ done }) => done)).toBe('completed')
  return readFileSync(file, 'utf8')
}
