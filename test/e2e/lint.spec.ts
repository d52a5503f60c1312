import { expect, test } from '@playwright/test'
import { flawedHttpServer } from '../support/flawed-server/index.ts'
import { seriousViolations } from './support/axe.ts'
import { freshApp } from './support/screens.ts'

const ui = freshApp()

test('a Source is linted from its tab, and only when asked', async () => {
  const tools = [
    { name: 'note', description: 'Adds\u200B a note', inputSchema: { type: 'object' } },
  ]
  await using server = await flawedHttpServer({ era: 'legacy', flaw: 'origin', tools })
  const { app } = ui
  const { page } = app
  const source = await app.invoke('sources.add', {
    name: 'shop',
    target: server.target,
    wait: true,
  })
  await app.goto(`/sources/${source.source_id}`)
  await page.getByRole('tab', { name: 'Lint' }).click()
  await expect(page.getByText('calls no Tool')).toBeVisible()
  expect(server.requests.map(({ method }) => method)).not.toContain('ping')

  await page.getByRole('button', { name: 'Lint', exact: true }).click()
  const findings = page.getByRole('list', { name: 'Findings' }).getByRole('listitem')
  await expect(findings).toHaveText([/Error.*origin.*HTTP 403/, /Warning.*hidden-text.*‹U\+200B›/])
  await expect(findings.first().getByRole('link')).toHaveAttribute('href', /2025-11-25/)
  await expect(page.getByRole('region', { name: 'Rules kept' })).toContainText('reply-id')
  expect(await seriousViolations(page)).toEqual([])

  await page.getByRole('tab', { name: 'Overview' }).click()
  await page.getByRole('tab', { name: 'Lint' }).click()
  await expect(page.getByRole('heading', { name: '1 error, 1 warning' })).toBeVisible()

  tools.length = 0
  await page.getByRole('button', { name: 'Lint again' }).click()
  await expect(findings).toHaveCount(1)
  expect(app.errors).toEqual([])
})
