import { expect, type Locator, type Page } from '@playwright/test'

/** The second press is stamped no later than this after the first, however busy the machine is. */
const GAP_S = 0.2

interface Doubling {
  /** Awaited between the presses, so that the second one lands on what the first brought there. */
  between?: () => Promise<unknown>
  /** 2 when the system took the presses for a double click, 1 when for separate clicks. */
  count?: 1 | 2
}

/** Clicks twice on the spot where `target` is at first, through Chromium's own input. */
export async function clickTwice(target: Locator, { between, count = 2 }: Doubling = {}) {
  await expect(target).toBeEnabled()
  await target.hover()
  const { x, y, width, height } = await target.boundingBox()
  const spot = { x: x + width / 2, y: y + height / 2, button: 'left' as const }
  await twice(target.page(), between, async (session, timestamp, isSecond) => {
    for (const type of ['mousePressed', 'mouseReleased']) {
      const clickCount = isSecond ? count : 1
      await session.send('Input.dispatchMouseEvent', { type, ...spot, clickCount, timestamp })
    }
  })
}

const KEYS = {
  Enter: { key: 'Enter', code: 'Enter', text: '\r', windowsVirtualKeyCode: 13 },
  Space: { key: ' ', code: 'Space', text: ' ', windowsVirtualKeyCode: 32 },
}

/** Presses a key twice, wherever the focus is each time. */
export async function pressTwice(page: Page, key: keyof typeof KEYS, { between }: Doubling = {}) {
  await twice(page, between, async (session, timestamp) => {
    for (const type of ['keyDown', 'keyUp'])
      await session.send('Input.dispatchKeyEvent', { type, ...KEYS[key], timestamp })
  })
}

async function twice(page: Page, between: Doubling['between'], press) {
  const session = await page.context().newCDPSession(page)
  const start = Date.now() / 1000
  await press(session, start, false)
  await between?.()
  await press(session, Math.min(Date.now() / 1000, start + GAP_S), true)
  await session.detach()
}
