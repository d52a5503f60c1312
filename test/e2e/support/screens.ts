import { expect, test } from '@playwright/test'
import { startHttpServer } from '../../support/mcp-server/index.ts'
import { type App, launchApp } from './app.ts'
import { seriousViolations } from './axe.ts'

export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>'

/** One app for a spec file's tests, which run in order and must leave the console clean. */
export function sharedApp() {
  const servers = []
  const shared = {
    app: undefined as App,
    async server(options = {}) {
      servers.push(await startHttpServer(options))
      return servers.at(-1)
    },
    button: (name) => shared.app.page.getByRole('button', { name, exact: true }),
    field: (name) => shared.app.page.getByLabel(name, { exact: true }),
    row: (name) => shared.app.page.getByRole('row', { name }),
    tab: (name) => shared.app.page.getByRole('tab', { name, exact: true }),
    main: () => shared.app.page.getByRole('main'),
    /** No markup from a name or a server became an element, and axe finds nothing serious. */
    async expectSound(scheme: 'light' | 'dark') {
      await shared.app.look({ scheme })
      await expect(
        shared.app.page.locator(`html[data-mantine-color-scheme=${scheme}]`),
      ).toBeVisible()
      await expect(shared.app.page.locator('img[src=x], b:text-is("bold")')).toHaveCount(0)
      expect(await seriousViolations(shared.app.page)).toEqual([])
    },
  }
  test.describe.configure({ mode: 'serial' })
  test.beforeAll(async () => void (shared.app = await launchApp()))
  test.afterEach(() => expect(shared.app.errors).toEqual([]))
  test.afterAll(async () => {
    await shared.app.close()
    await Promise.all(servers.map((server) => server.close()))
  })
  return shared
}
