import { AxeBuilder } from '@axe-core/playwright'
import type { Page } from '@playwright/test'

/** One line per element with a serious or critical accessibility fault. Expect it to be `[]`. */
export async function seriousViolations(page: Page): Promise<string[]> {
  // Colours are wrong halfway through a fade.
  await page.waitForFunction(() =>
    document
      .getAnimations()
      .every(
        (it) => it.effect.getComputedTiming().endTime === Infinity || it.playState !== 'running',
      ),
  )
  // The default mode opens a second page, which Electron does not allow.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`))
}
