import { expect, test } from '@playwright/test'
import { freshApp } from './support/screens.ts'
import { holdRead } from './support/states.ts'

const ui = freshApp()
const toasts = () => ui.app.page.getByRole('navigation').getByRole('alert')

/** Makes "Check now" fail until the gate that this gives is released. */
async function failToCheck() {
  const { url } = await ui.server()
  const target = { type: 'http', url }
  const { source_id } = await ui.app.invoke('sources.add', { name: 'Shop', target })
  await ui.app.goto(`/sources/${source_id}?tab=settings`)
  const gate = await holdRead(ui.app, 'sources.check')
  await gate.fail()
  await ui.button('Check now').click()
  await expect(toasts()).toContainText('could not be read')
  return gate
}

test('an error shows once, and goes when the action succeeds or its screen is left', async () => {
  const gate = await failToCheck()
  await ui.button('Check now').click()
  await expect(toasts()).toHaveCount(1)
  await ui.tab('Overview').click()
  await expect(toasts()).toHaveCount(0)

  await ui.button('Check now').click()
  await expect(toasts()).toHaveCount(1)
  await gate.release()
  await ui.button('Check now').click()
  await expect(toasts()).toHaveCount(0)
})

test('an error covers no control, down to the smallest window', async () => {
  await failToCheck()
  for (const size of [
    { width: 1280, height: 800 },
    { width: 900, height: 600 },
    { width: 760, height: 520 },
  ]) {
    await ui.app.look(size)
    await expect(ui.button('Save')).toBeInViewport()
    await expect(toasts()).toBeInViewport({ ratio: 1 })
    const covered = await toasts().evaluate((toast) => {
      const a = toast.getBoundingClientRect()
      return [...document.querySelectorAll('a, button, input, select')]
        .filter((control) => {
          const b = control.getBoundingClientRect()
          const overlaps =
            a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
          return overlaps && !toast.contains(control)
        })
        .map((control) => control.outerHTML)
    })
    expect(covered).toEqual([])
  }
  await ui.expectSound('dark')
})
