import { expect, test } from '@playwright/test'
import { startGuardedServer } from '../main/engine/live/logins/authorization-server.ts'
import { launchApp } from './support/app.ts'
import { seriousViolations } from './support/axe.ts'
import { shownNatively } from './support/native.ts'

test('a server that asks for OAuth is signed in to from its screen, and out again', async () => {
  const { server, state, tokens, close } = await startGuardedServer({ deny: true })
  const app = await launchApp()
  const { page } = app

  async function signIn(nth) {
    await page.getByRole('button', { name: 'Sign in', exact: true }).click()
    await expect(page.getByText('Finish signing in')).toBeVisible()
    const opened = async () => (await shownNatively(app)).opened
    await expect.poll(opened).toHaveLength(nth)
    await fetch((await opened()).at(-1))
  }

  try {
    const target = { type: 'http', url: server.url }
    const { source_id } = await app.invoke('sources.add', { name: 'CRM', target })
    await app.goto(`/sources/${source_id}`)
    await expect(page.getByText('This server needs a sign-in')).toBeVisible()
    expect(await seriousViolations(page)).toEqual([])

    await signIn(1)
    await expect(page.getByText('access_denied')).toBeVisible()

    state.deny = false
    await signIn(2)
    await expect(page.getByText('Signed in at')).toBeVisible()
    await expect(page.getByText('Active', { exact: true }).first()).toBeVisible()

    tokens.access = tokens.refresh = 'revoked'
    await app.invoke('calls.run', { source: source_id, tool: 'echo' })
    await expect(page.getByText('The sign-in has lapsed', { exact: true })).toBeVisible()

    await signIn(3)
    await page.getByRole('button', { name: 'Sign out' }).click()
    await page.getByRole('dialog').getByRole('button', { name: 'Sign out' }).click()
    await expect(page.getByText('This server needs a sign-in')).toBeVisible()
    expect(app.errors).toEqual([])
  } finally {
    await Promise.all([app.close(), close()])
  }
})
