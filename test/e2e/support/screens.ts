import { expect, test } from '@playwright/test'
import { startHttpServer } from '../../support/mcp-server/index.ts'
import { type App, launchApp, type LaunchOptions } from './app.ts'
import { seriousViolations } from './axe.ts'

export const MARKUP = '<img src=x onerror=alert(1)><b>bold</b>'

/**
 * Gives each test of a spec file a new app on a new data folder, so that no test depends on
 * another. Each must leave the console clean.
 */
export function freshApp(options: LaunchOptions = {}) {
  const ui = screens()
  test.beforeEach(async () => void (ui.app = await launchApp(options)))
  test.afterEach(async () => {
    await ui.close()
    expect(ui.app.errors).toEqual([])
  })
  return ui
}

function screens() {
  const servers = []
  const ui = {
    app: undefined as App,
    async server(options = {}) {
      servers.push(await startHttpServer(options))
      return servers.at(-1)
    },
    /** Makes a Call through the gateway, as the Agent that has this token. */
    async callTool(token: string, name: string, values = {}) {
      return fetch((await ui.app.invoke('system.status', {})).mcp_url, {
        method: 'POST',
        headers: {
          authorization: `Bearer ${token}`,
          'content-type': 'application/json',
          accept: 'application/json, text/event-stream',
        },
        body: JSON.stringify({
          jsonrpc: '2.0',
          id: 1,
          method: 'tools/call',
          params: { name, arguments: values },
        }),
      })
    },
    button: (name) => ui.app.page.getByRole('button', { name, exact: true }),
    field: (name) => ui.app.page.getByLabel(name, { exact: true }),
    row: (name) => ui.app.page.getByRole('row', { name }),
    tab: (name) => ui.app.page.getByRole('tab', { name, exact: true }),
    main: () => ui.app.page.getByRole('main'),
    /** No markup from a name or a server became an element, and axe finds nothing serious. */
    async expectSound(scheme: 'light' | 'dark') {
      await ui.app.look({ scheme })
      await expect(ui.app.page.locator(`html[data-mantine-color-scheme=${scheme}]`)).toBeVisible()
      await expect(ui.app.page.locator('img[src=x], b:text-is("bold")')).toHaveCount(0)
      expect(await seriousViolations(ui.app.page)).toEqual([])
    },
    async close() {
      await ui.app.close()
      await Promise.all(servers.splice(0).map((server) => server.close()))
    },
  }
  return ui
}
