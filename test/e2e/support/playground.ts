import { expect } from '@playwright/test'
import { freshApp } from './screens.ts'

export const SHOP_TOKEN = 'the-bearer-token-of-the-shop'

export const taking = (properties) => ({ inputSchema: { type: 'object', properties } })

/** `freshApp`, with the parts of the Playground. */
export function freshPlayground() {
  const ui = freshApp()
  const region = (name: string) => ui.app.page.getByRole('region', { name })
  const expectTool = (name: string) =>
    expect(ui.app.page.getByRole('heading', { name, level: 2 })).toBeVisible()
  async function open(source: string, name: string) {
    await ui.app.goto(`/playground?${new URLSearchParams({ source, tool: name })}`)
    await expectTool(name)
  }
  return {
    ui,
    open,
    expectTool,
    button: ui.button,
    field: (name: string) => region('Form').getByLabel(name, { exact: true }),
    editor: () => ui.app.page.getByRole('textbox', { name: 'Arguments as JSON' }),
    result: () => region('Result'),
    warnings: () => ui.app.page.getByRole('status', { name: 'Warnings' }),
    /** Adds the Source "Shop" with these Tools, and opens the first. */
    async openShop(...tools) {
      const server = await ui.server({ token: SHOP_TOKEN, tools })
      const target = { type: 'http', url: server.url, auth: { mode: 'bearer', token: SHOP_TOKEN } }
      const { source_id: shop } = await ui.app.invoke('sources.add', { name: 'Shop', target })
      await open(shop, tools[0].name)
      return { server, shop }
    },
  }
}
