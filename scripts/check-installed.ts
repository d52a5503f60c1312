// Uses the installed deb or rpm as the current user, with no Node on PATH.
import assert from 'node:assert/strict'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { chromium, type Page } from '@playwright/test'
import { execa } from 'execa'
import { exercise, json, passed } from './package-check/exercise.ts'
import { SANDBOX_ARGS } from './setup/electron.ts'

const APP = '/usr/lib/toolwatch/toolwatch-app'

const cwd = await mkdtemp(join(tmpdir(), 'toolwatch-installed-'))
const env = {
  ...process.env,
  PATH: cwd,
  SHELL: '',
  TOOLWATCH_HOME: join(cwd, 'data'),
  TOOLWATCH_PORT: '0',
}
const installed = { command: '/usr/bin/toolwatch', cwd, env }

/** A fuse keeps Playwright out of the main process, so this drives the page alone. */
async function inWindow(use: (page: Page, rendererPid: number) => Promise<void>): Promise<void> {
  const app = execa(APP, ['--remote-debugging-port=0', '--disable-gpu', ...SANDBOX_ARGS], {
    cwd,
    env,
    reject: false,
  })
  try {
    for await (const line of createInterface({ input: app.stderr })) {
      const address = /ws:\/\/\S+/.exec(line)?.[0]
      if (!address) continue
      const browser = await chromium.connectOverCDP(address)
      const [context] = browser.contexts()
      assert.ok(context)
      const page = context.pages()[0] ?? (await context.waitForEvent('page'))
      await page.getByRole('heading', { level: 1 }).waitFor()
      const session = await browser.newBrowserCDPSession()
      const { processInfo } = await session.send('SystemInfo.getProcessInfo')
      return await use(page, processInfo.find(({ type }) => type === 'renderer')?.id ?? 0)
    }
    assert.fail((await app).stderr)
  } finally {
    app.stderr.resume()
    app.kill()
    await app
  }
}

try {
  await inWindow(async (page, rendererPid) => {
    if (SANDBOX_ARGS.length === 0) {
      assert.match(await readFile(`/proc/${rendererPid}/status`, 'utf8'), /^Seccomp:\s+2$/m)
      passed('the window runs in the sandbox')
    }
    await page.getByRole('button', { name: /example server/i }).click()
    await page.waitForURL(/playground|sources/)
    const { tools } = await json<{ tools: unknown[] }>(installed, 'tools')
    assert.notEqual(tools.length, 0)
    passed('the example server, added in the window')
    await exercise(installed)
  })
  await inWindow(async (page) => {
    await page.getByText('everything', { exact: true }).first().waitFor()
    passed('the data is there after a restart')
  })
} finally {
  await rm(cwd, { recursive: true, force: true })
}
