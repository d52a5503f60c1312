import { expect, test } from '@playwright/test'
import { startCollector } from '../support/collector.ts'
import { tool } from '../support/mcp-server/index.ts'
import { seriousViolations } from './support/axe.ts'
import { freshApp } from './support/screens.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

const MARKUP = '<img src=x onerror=alert(1)>'

// Registered first, so that it runs before the app is closed.
test.afterEach(async () => expect(await seriousViolations(app.page)).toEqual([]))

const ui = freshApp()
let app
let server
let agent

test.beforeEach(async () => {
  app = ui.app
  server = await ui.server({ tools: [tool('echo'), tool('fail')] })
  await app.invoke('sources.add', { name: MARKUP, target: { type: 'http', url: server.url } })
  agent = await app.invoke('agents.add', { name: 'Bot' })
})

const assign = () => app.invoke('agents.assign', { agent: 'Bot', sources: [MARKUP] })

async function callAsAgent(name) {
  const { mcp_url: url } = await app.invoke('system.status', {})
  await fetch(url, {
    method: 'POST',
    headers: { authorization: `Bearer ${agent.token}`, 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } }),
  })
}

test('why names the step that fails, follows its fix, and still explains the past', async () => {
  const { page } = app
  await app.goto(`/agents/${agent.id}`)
  await page.getByRole('tab', { name: 'Why can’t it call this?' }).click()
  await expect(page.getByText('Name a Tool')).toBeVisible()
  await page.getByRole('combobox', { name: 'Model name' }).fill('ech')
  await page.getByRole('option', { name: 'mcp_echo' }).click()
  await expect(page.getByText('Bot cannot call this Tool')).toBeVisible()
  await expect(page.getByText(`Assign ${MARKUP} to Bot.`)).toBeVisible()
  const { at } = await app.invoke('agents.why', { agent: 'Bot', tool: 'mcp_echo' })

  await assign()
  await expect(page.getByText('Bot can call this Tool')).toBeVisible()

  await expectLoadingThenUnavailable(
    app,
    `/agents/${agent.id}?tab=why&tool=mcp_echo&at=${at}`,
    'agents.why',
  )
  await expect(page.getByText('Bot could not call this Tool')).toBeVisible()
})

test('why leads from a native name to its model name', async () => {
  await assign()
  await app.goto(`/agents/${agent.id}?tab=why&tool=echo`)
  await app.page.getByRole('link', { name: 'mcp_echo', exact: true }).click()
  await expect(app.page.getByText('Bot can call this Tool')).toBeVisible()
})

test('the report stands beside Analytics, and leads to the Calls and the diff', async () => {
  const { page } = app
  await assign()
  await app.goto('/analytics?tab=report')
  for (const name of ['Outages', 'Catalog changes', 'Toolwatch not running'])
    await expect(page.getByRole('region', { name })).toContainText(
      'None on record. There is no record before',
    )
  const [since, until] = [0, 3_600_000].map((ms) => new Date(Date.now() + ms).toISOString())
  await app.goto(`/analytics?${new URLSearchParams({ tab: 'report', since, until })}`)
  await expect(page.getByText('No server changed its Tools.')).toBeVisible()
  await app.goto('/analytics?tab=report')

  await callAsAgent('mcp_fail')
  server.setTools([tool('echo')])
  await app.invoke('sources.check', { source: MARKUP })
  await expectLoadingThenUnavailable(app, '/analytics?tab=report', 'report.get')
  await expect(page.getByRole('list', { name: 'Catalog changes' })).toContainText(
    `${MARKUP}1 removed1 breaking`,
  )

  await page.getByRole('link', { name: 'Tool error' }).click()
  await expect(page.getByRole('grid').getByText('fail', { exact: true })).toBeVisible()
  await page.goBack()
  await page.getByRole('link', { name: MARKUP }).click()
  await expect(page.getByRole('tab', { name: 'Changes', selected: true })).toBeVisible()
})

test('the report obeys the Source filter, and its counts open lists of that length', async () => {
  const { page } = app
  const other = await ui.server({ tools: [tool('fail')] })
  await assign()
  await callAsAgent('mcp_fail')
  await callAsAgent('mcp_fail')
  await app.invoke('calls.run', { tool: 'mcp_fail' })
  const { source_id } = await app.invoke('sources.add', {
    name: 'Other',
    target: { type: 'http', url: other.url },
  })
  await app.invoke('agents.assign', { agent: 'Bot', sources: ['Other'] })
  await callAsAgent('mcp_other_fail')

  for (const [filter, count] of [
    ['', 3],
    [`&source=${source_id}`, 1],
  ]) {
    await app.goto(`/analytics?tab=report${filter}`)
    await expect(page.getByRole('list', { name: 'Calls that did not succeed' })).toContainText(
      `Tool error${count} Call`,
    )
    await page.getByRole('link', { name: 'Tool error' }).click()
    await expect(
      page.getByRole('row').filter({ has: page.getByText('fail', { exact: true }) }),
    ).toHaveCount(count)
  }
})

test('telemetry is turned on and off in Settings', async () => {
  const { page } = app
  await assign()
  const collector = await startCollector()
  await app.goto('/settings')
  const panel = page.getByRole('region', { name: 'OpenTelemetry' })
  await panel.getByLabel('Collector URL').fill('localhost')
  await page.keyboard.press('Enter')
  await expect(panel).toContainText('plain URL')

  await panel.getByLabel('Collector URL').fill(collector.url)
  await panel.getByRole('button', { name: 'Start exporting' }).click()
  await expect(panel.getByText('On', { exact: true })).toBeVisible()
  await callAsAgent('mcp_echo')
  await panel.getByRole('button', { name: 'Stop exporting' }).click()

  await expect
    .poll(() => collector.spans().map(({ name }) => name))
    .toEqual(['tools/call mcp_echo'])
  collector.close()
})
