// The longest task of the window's thread in each interaction, on a folder from
// `node scripts/demo-data.ts FOLDER --large`: `node scripts/desktop.js node bench/screens.ts FOLDER`.
// Tasks are timed in CPU time, which a busy machine hardly changes. The target is 50 ms.
import { resolve } from 'node:path'
import { launchApp } from '../test/e2e/support/app.ts'

interface TraceEvent {
  name: string
  pid: number
  tid: number
  /** Microseconds of the thread's CPU time. */
  tdur?: number
  args: { name?: string }
}

const app = await launchApp({ home: resolve(process.argv[2] ?? ''), args: ['--disable-gpu'] })
const { page } = app
const session = await page.context().newCDPSession(page)

async function traced(work: () => Promise<unknown>): Promise<number[]> {
  const events: TraceEvent[] = []
  const collect = ({ value }: { value: unknown[] }): number =>
    events.push(...(value as TraceEvent[]))
  session.on('Tracing.dataCollected', collect)
  await session.send('Tracing.start', { categories: '-*,disabled-by-default-devtools.timeline' })
  await work()
  await page.waitForTimeout(1500)
  const complete = new Promise((done) => session.once('Tracing.tracingComplete', done))
  await session.send('Tracing.end')
  await complete
  session.off('Tracing.dataCollected', collect)
  const main = events.filter(({ args }) => args.name === 'CrRendererMain')
  return events
    .filter(
      ({ name, pid, tid }) =>
        name === 'RunTask' && main.some((it) => it.pid === pid && it.tid === tid),
    )
    .map(({ tdur = 0 }) => tdur / 1000)
}

// Locators and waits run scripts in the page, which would be timed too; these use only input.
async function scroll(): Promise<void> {
  await page.mouse.move(700, 600)
  for (let turn = 0; turn < 30; turn++) {
    await page.mouse.wheel(0, 240)
    await page.waitForTimeout(30)
  }
}

async function search(shortcut: string): Promise<void> {
  await page.keyboard.press(shortcut)
  await page.waitForTimeout(500)
  await page.keyboard.type('get re', { delay: 120 })
}

const { sources } = await app.invoke('sources.list', {})
const { agents } = await app.invoke('agents.list', {})
const source = `/sources/${sources[0]?.source_id}`
const [agent] = agents.toSorted((a, b) => b.source_ids.length - a.source_ids.length)

const STEPS: Record<string, () => Promise<unknown>> = {
  'Status, idle': () => page.waitForTimeout(2000),
  'Status, scroll': scroll,
  'open a Source': () => app.goto(source),
  'a month of its timeline': () => app.goto(`${source}?hours=720`),
  'open its Checks': () => app.goto(`${source}?tab=checks`),
  'Checks, scroll': scroll,
  'open its settings': () => app.goto(`${source}?tab=settings`),
  'open an Agent': () => app.goto(`/agents/${agent?.id}`),
  'its Tools, scroll': scroll,
  'its Tools, search': () => search('/'),
  'open Settings': () => app.goto('/settings'),
  'back to Status': () => app.goto('/status'),
  'palette, search': () => search('ControlOrMeta+k'),
}

await app.look({ width: 1280, height: 800 })
await page.waitForTimeout(5000)
for (const [name, work] of Object.entries(STEPS)) {
  const tasks = await traced(work)
  const total = tasks.reduce((sum, ms) => sum + ms, 0)
  console.log(
    `${name.padEnd(26)} longest ${Math.max(...tasks)
      .toFixed(0)
      .padStart(4)} ms, in all ${total.toFixed(0).padStart(5)} ms`,
  )
}
await app.close()
