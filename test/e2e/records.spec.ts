import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from '@playwright/test'
import { STANDARD_TOOLS, startHttpServer, tool } from '../support/mcp-server/index.ts'
import { launchApp } from './support/app.ts'
import { seriousViolations } from './support/axe.ts'
import { expectLoadingThenUnavailable } from './support/states.ts'

const MARKUP = '<img src=x onerror=alert(1)>'
const BIG = '9007199254740993'
let app
let page
let server
let call

test.describe.configure({ mode: 'serial' })

test.beforeAll(async () => {
  server = await startHttpServer({ tools: [...STANDARD_TOOLS, tool(MARKUP)] })
  app = await launchApp({ env: { TZ: 'Asia/Kolkata' } })
  page = app.page
  await app.look({ width: 1280, height: 800 })
  await app.invoke('sources.add', { name: '=Shop', target: { type: 'http', url: server.url } })
  const { token } = await app.invoke('agents.add', { name: 'Bot', sources: ['=Shop'] })
  const { mcp_url } = await app.invoke('system.status', {})
  call = async (name, args = '{}') => {
    const response = await fetch(mcp_url, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${args}}}`,
    })
    return response.text()
  }
})

test.afterAll(async () => {
  await app.close()
  await server.close()
})

test.afterEach(() => expect(app.errors).toEqual([]))

const rows = () => page.getByRole('rowgroup').getByRole('row')
const pane = () => page.getByRole('complementary', { name: 'Call' })

test('before any Call, each view says what will fill it', async () => {
  for (const [route, title] of [
    ['/analytics', 'No Calls in this period'],
    ['/tasks?view=unknown', 'Nothing to review'],
    ['/tasks?view=tasks', 'No Tasks yet'],
    ['/tasks?outcome=failed', 'No Calls match'],
    ['/tasks', 'No Calls yet'],
  ]) {
    await app.goto(route)
    await expect(page.getByRole('heading', { name: title })).toBeVisible()
  }
})

test('a Call appears while it runs, and its Outcome follows without a reload', async () => {
  const held = call('mcp_hold')
  await rows().filter({ hasText: 'Running' }).click()
  await expect(pane()).toContainText('The Call is still running.')
  server.release()
  await held
  await expect(rows()).toContainText(['Succeeded'])
  await expect(pane()).toContainText('Succeeded')
})

test('a Call shows markup as text, every digit, its Effect and a replay link', async () => {
  await call(
    'mcp_img_src_x_onerror_alert_1',
    `{"sql":"DROP TABLE orders","id":${BIG},"html":"${MARKUP}"}`,
  )
  await rows().filter({ hasText: 'mcp_img' }).click()
  await expect(pane().getByRole('link', { name: MARKUP })).toBeVisible()
  for (const name of ['Arguments', 'Result']) {
    await expect(pane().getByRole('region', { name })).toContainText(BIG)
    await expect(pane().getByRole('region', { name })).toContainText(MARKUP)
  }
  await expect(page.getByRole('main').locator('img')).toHaveCount(0)
  await expect(pane().getByRole('region', { name: 'Effect estimate' })).toContainText('Delete')
  await expect(pane().getByRole('link', { name: 'Replay' })).toHaveAttribute(
    'href',
    /playground\?.*call=\d+/,
  )
  expect(await seriousViolations(page)).toEqual([])
  await page.keyboard.press('Escape')
  await expect(pane()).toBeHidden()
})

test('an unknown Outcome waits in the queue until it is marked', async () => {
  await call('mcp_exit')
  await page.getByText('Unknown Outcomes 1').click()
  await rows().filter({ hasText: 'Connection lost' }).click()
  await pane().getByLabel('Note').fill('Seen in the ledger')
  await pane().getByRole('button', { name: 'It ran' }).click()
  await expect(page.getByRole('heading', { name: 'Nothing to review' })).toBeVisible()
  await expect(pane().getByRole('region', { name: 'Review' })).toContainText('Seen in the ledger')
  await pane().getByRole('button', { name: 'Undo' }).click()
  await expect(rows()).toHaveCount(1)
})

test('scrolling holds the list still and reaches the oldest Call', async () => {
  await Promise.all(Array.from({ length: 90 }, () => call('mcp_echo')))
  await app.goto('/tasks')
  const grid = page.getByRole('grid', { name: 'Calls' })
  await expect(grid).toHaveAttribute('aria-rowcount', '61')
  await grid.press('End')
  await expect(grid).toHaveAttribute('aria-rowcount', '94')
  await call('mcp_fail')
  await grid.press('End')
  await expect(pane().getByRole('heading', { name: 'mcp_hold' })).toBeVisible()
  await expect(grid).toHaveAttribute('aria-rowcount', '94')
  await page.getByRole('button', { name: 'Go live' }).click()
  await expect(rows().first()).toContainText('mcp_fail')
})

test('a Task opens its Calls, which can be filtered further', async () => {
  await page.getByText('By Task').click()
  await rows()
    .filter({ hasText: /1 unknown.*1 failed.*94/ })
    .click()
  await page.getByRole('combobox', { name: 'Outcome' }).click()
  await page.getByRole('option', { name: 'Failed' }).click()
  await expect(rows()).toHaveText([/mcp_fail/])
})

test('Analytics drills down from a Source to a Tool to its Calls', async () => {
  await app.goto('/analytics')
  const totals = page.getByRole('region', { name: 'Totals' })
  await expect(totals).toContainText('98.92%')
  await expect(rows()).toHaveCount(1)
  expect(await seriousViolations(page)).toEqual([])
  await rows().getByText('=Shop').click()
  await rows().getByText('mcp_fail').click()
  await expect(totals).toContainText('Needs 10 confirmed Calls')
  await totals.getByRole('link', { name: 'Failed 1' }).click()
  await expect(rows()).toHaveText([/mcp_fail.*Bot.*Failed/])
})

test("a day of the chart begins at the user's midnight", async () => {
  await app.goto('/analytics')
  const chart = page.getByRole('group', { name: /^Outcomes over time/ })
  const [{ started_at }] = (await app.invoke('calls.list', { limit: 1 })).calls
  const dayOf = (at) => new Date(at).toLocaleDateString('en-US', { timeZone: 'Asia/Kolkata' })
  await chart.press('ArrowLeft')
  if (dayOf(started_at) !== dayOf(Date.now())) await chart.press('ArrowLeft')
  await chart.press('Enter')
  await expect(page).toHaveURL(/since=[\d-]+T18%3A30%3A00/)
})

test('the CSV export keeps a name that starts like a formula as text', async () => {
  const file = join(app.userHome, 'export.csv')
  const saving = await app.electron.evaluateHandle(
    ({ session }, path) => ({
      done: new Promise((resolve) => {
        session.defaultSession.once('will-download', (_, item) => {
          item.setSavePath(path)
          item.once('done', (_done, state) => resolve(state))
        })
      }),
    }),
    file,
  )
  await app.goto('/analytics')
  await page.getByRole('button', { name: 'Export CSV' }).click()
  await page.getByRole('menuitem', { name: 'By Source' }).click()
  expect(await saving.evaluate(({ done }) => done)).toBe('completed')
  expect(readFileSync(file, 'utf8')).toMatch(/,'=Shop,.*Z,94,92,1,1,/)
})

test('both screens show Loading, then Unavailable with Retry', async () => {
  await expectLoadingThenUnavailable(app, '/tasks', 'calls.list')
  await expectLoadingThenUnavailable(app, '/analytics', 'analytics.query')
})

test('a refused Call links to why it was refused at that moment', async () => {
  await app.invoke('sources.update', { source: '=Shop', calls_allowed: false })
  await call('mcp_echo')
  const [refused] = (await app.invoke('calls.list', { limit: 1 })).calls
  await app.goto(`/tasks?call=${refused.id}`)
  const link = pane().getByRole('link', { name: 'Why was it refused?' })
  await expect(link).toBeVisible()
  await app.invoke('sources.update', { source: '=Shop', calls_allowed: true })
  await link.click()
  await expect(page.getByText('Bot could not call this Tool')).toBeVisible()
})
