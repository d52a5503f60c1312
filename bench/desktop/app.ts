import { ok } from 'node:assert/strict'
import { _electron, type Page } from '@playwright/test'
import { SANDBOX_ARGS } from '../../scripts/setup/electron.ts'
import { ROOT } from '../support/processes.ts'
import { BENCH_KEYS, engineAt, type RunningToolwatch } from '../support/toolwatch.ts'

export function electronOn(home: string): {
  executablePath: string
  args: string[]
  env: Record<string, string>
} {
  const executablePath = process.env.ELECTRON_EXEC_PATH
  ok(executablePath, 'This part needs Electron and a display: run it with `npm run bench`.')
  const env = { ...process.env, ...BENCH_KEYS, TOOLWATCH_HOME: home, TOOLWATCH_PORT: '0' }
  // The virtual display has no GPU, and Chromium would spend three processes on finding that out.
  return { executablePath, args: [...SANDBOX_ARGS, '--disable-gpu'], env }
}

/** The built app, with its window open. */
export async function openApp(
  stack: AsyncDisposableStack,
  home: string,
): Promise<{ engine: RunningToolwatch; page: Page }> {
  const electron = electronOn(home)
  const app = await _electron.launch({ ...electron, args: [...electron.args, ROOT] })
  stack.defer(() => app.close())
  const page = await app.firstWindow()
  await page.waitForSelector('nav a')
  return { engine: await engineAt(home), page }
}

export function show(page: Page, route: string): Promise<unknown> {
  return page.evaluate((hash) => (location.hash = hash), route)
}
