import { expect, test } from 'vitest'
import { appServer } from '../../../../support/app-server/index.ts'
import { testEngine } from '../../../../support/engine.ts'
import { stdioServer } from '../../../../support/mcp-server/index.ts'

async function setUp(ui = {}) {
  const { invoke } = testEngine()
  await invoke('sources.add', { name: 'Ours', target: appServer(ui) })
  return {
    invoke,
    open: (uri = 'ui://ours/app', agent?) => invoke('apps.open', { source: 'Ours', uri, agent }),
    page: ({ app }) => invoke('apps.page', { app, path: '/app', embedders: [] }),
    call: ({ app }, tool) => invoke('apps.call', { app, tool, arguments_json: '{}', run_id: tool }),
  }
}

test('an App calls only those Tools of its own Source that are visible to it, while it is open', async () => {
  const { invoke, open, page, call } = await setUp()
  await invoke('sources.add', { name: 'Other', target: { type: 'stdio', ...stdioServer() } })
  const { model_tool_name: foreign } = await invoke('calls.run', { source: 'Other', tool: 'echo' })
  const app = await open()

  expect(await call(app, 'save')).toMatchObject({ source_name: 'Ours', outcome: 'succeeded' })
  expect(await call(app, 'show')).toMatchObject({ outcome: 'succeeded' })
  await expect(call(app, 'for_model')).rejects.toThrow('visibility')
  await expect(call(app, 'echo')).rejects.toThrow('lists no Tool')
  await expect(call(app, foreign)).rejects.toThrow('lists no Tool')

  await invoke('apps.close', { app: app.app })
  await expect(call(app, 'save')).rejects.toThrow('no longer open')
  await expect(page(app)).rejects.toThrow('no longer')
})

test('an App’s Calls are admitted as the Agent that the run borrowed', async () => {
  const { invoke, open, call } = await setUp()
  await invoke('agents.add', { name: 'Stranger' })
  const app = await open('ui://ours/app', 'Stranger')
  expect(await call(app, 'save')).toMatchObject({ reason: 'not_assigned', sent: false })
})

test('a page may come as a blob with a BOM, and be declared in the list of resources', async () => {
  const { open, page } = await setUp({ csp: { connectDomains: ['https://example.com'] } })
  const pages = [await page(await open()), await page(await open('ui://ours/listed'))]
  expect(pages[0].html).toContain('Our App')
  expect(pages[1]).toEqual(pages[0])
  expect(pages[1].domains.connectDomains).toEqual(['https://example.com'])
})

test('a link that gives no App is refused with its cause', async () => {
  const { open } = await setUp()
  await expect(open('notes://today')).rejects.toThrow('must start with ui://')
  await expect(open('ui://ours/gone')).rejects.toThrow('No such resource')
  await expect(open('ui://ours/plain')).rejects.toThrow('and is text/html.')
})
