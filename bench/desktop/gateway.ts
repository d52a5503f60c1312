import { notEqual } from 'node:assert/strict'
import { peers, startUpstream, toolwatch } from '../gateway/contestants.ts'
import { against, BUSY } from '../gateway/index.ts'
import { calls } from '../gateway/load.ts'
import { race } from '../gateway/race.ts'
import type { Target } from '../support/figures.ts'
import { scratchFolder } from '../support/processes.ts'
import { openApp, show } from './app.ts'

export async function gatewayInApp(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack()
  const upstream = await startUpstream(stack, 'http')
  const { engine, page } = await openApp(stack, scratchFolder(stack))
  const ours = await toolwatch(stack, upstream, { engine, name: 'Toolwatch, in the app' })
  const others = await peers(stack, upstream)
  await show(page, '/tasks')
  await calls(ours, { count: 1 })
  const shown = (): Promise<string> => page.innerText('main [role=rowgroup]')
  const before = await shown()

  const work = 'Inside the app, window on Tasks'
  // The same time for each, rather than the same number of Calls.
  const busy = await race(work, [ours, ...others], (one) =>
    calls(one, { ...BUSY, count: one === ours ? BUSY.count : BUSY.count / 3 }),
  )
  notEqual(await shown(), before, 'The window did not follow the Calls')
  return [{ work, ...against(busy, ours, others, 'perSecond'), atLeast: 3 }]
}
