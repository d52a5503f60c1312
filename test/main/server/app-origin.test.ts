import { expect, test } from 'vitest'
import { appServer } from '../../support/app-server/index.ts'
import { send, testRuntime } from '../../support/runtime.ts'

test('an App’s host name has its pages and no other route, and its origin opens none elsewhere', async () => {
  const runtime = await testRuntime()
  const { invoke } = runtime.engine
  await invoke('sources.add', { name: 'Ours', target: appServer() })
  const { app } = await invoke('apps.open', { source: 'Ours', uri: 'ui://ours/app' })
  const host = `${app}.localhost:${new URL(runtime.url).port}`
  const get = (path, headers = { host }) => send(runtime.url + path, { headers })

  const page = await get('/')
  expect(page.status).toBe(200)
  expect(page.headers['content-security-policy']).toContain(`frame-ancestors ${runtime.url} `)
  expect((await get('/app')).status).toBe(200)
  for (const path of ['/admin/events', '/mcp', '/openapi.json', '/index.html'])
    expect((await get(path)).status).toBe(404)
  expect((await get('/openapi.json', { origin: `http://${host}` })).status).toBe(403)

  await invoke('apps.close', { app })
  expect((await get('/')).status).toBe(404)
})
