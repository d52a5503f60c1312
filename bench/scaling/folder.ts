import { ok } from 'node:assert/strict'
import { once } from 'node:events'
import { createEngine } from '../../src/main/engine/index.ts'
import { runSteps, type Steps } from '../../src/main/engine/insight/retention/batches.ts'
import { pruneEverything } from '../../src/main/engine/insight/retention/prune.ts'
import { copyOfData, type DataSize } from '../support/data.ts'
import { startNode } from '../support/processes.ts'
import { runNode, timed } from '../support/timing.ts'
import { TOOLWATCH_BIN } from '../support/toolwatch.ts'
import { timing, type Works } from './compare.ts'

function* timeEach(steps: Steps, times: number[]): Steps {
  for (let done = false; !done; yield) {
    const started = performance.now()
    done = steps.next().done === true
    times.push(performance.now() - started)
  }
}

/** What has the data folder to itself. */
export function folderWorks(stack: AsyncDisposableStack, size: DataSize): Works {
  const home = copyOfData(stack, size)
  const env = { HOME: home, TOOLWATCH_HOME: home }
  const command = (...words: string[]): Promise<string> =>
    runNode([TOOLWATCH_BIN, '--json', ...words], env)
  let retentionDays = 30
  const longestSteps: number[] = []

  return {
    async 'Start serve'() {
      await using own = new AsyncDisposableStack()
      return await timed(async () => {
        const { stdout } = startNode(own, [TOOLWATCH_BIN, 'serve', '--port', '0', '--json'], env)
        ok(stdout && String(await once(stdout, 'data')).includes('mcp_url'))
      })
    },
    ...timing({
      'status, with no engine': () => command('status'),
      'call, with no engine': () => command('call', 'mcp_get_invoice'),
      backup: () => command('backup', 'backup.db'),
    }),
    async 'Prune a day'() {
      const engine = createEngine({ home, scheduled: false })
      const count = engine.services().db.prepare('SELECT count(*) FROM calls').pluck()
      const before = Number(count.get())
      await engine.invoke('settings.update', { call_retention_days: --retentionDays })
      const times: number[] = []
      await runSteps(engine.services(), timeEach(pruneEverything(engine.services()), times))
      ok(Number(count.get()) < before)
      await engine.close()
      longestSteps.push(Math.max(...times))
      return times.reduce((sum, ms) => sum + ms)
    },
    'Its longest step': () => Promise.resolve(longestSteps.shift() ?? NaN),
  }
}
