import { queryObjects } from 'node:v8'
import { expect, test } from 'vitest'
import { Footprint } from '../../src/main/server/gateway/transport/footprint.ts'
import { eventually, openBridge, processOf, withCommand } from '../support/bridge.ts'
import { isRunning } from '../support/processes.ts'

// `npm run bench -- sessions` does this a thousand times.
test('sessions that come and go, some killed, leave no process, connection or object behind', async () => {
  const world = await withCommand()

  async function visit(at) {
    const bridge = openBridge(world, { args: ['--source', 'My files'], modern: at % 2 === 0 })
    const { pid } = await processOf(bridge)
    if (at < 2) bridge.child.stdin.end()
    else {
      const busy = { name: 'progress', arguments: { hold: true }, _meta: { progressToken: 1 } }
      bridge.send(1, 'tools/call', busy)
      await bridge.heard('progress')
      bridge.child.kill('SIGKILL')
    }
    await bridge.child
    return pid
  }
  const pids = await Promise.all([0, 1, 2, 3].map(visit))

  expect(new Set(pids).size).toBe(4)
  await eventually(() => pids.filter(isRunning)).toEqual([])
  const { sessions, calls } = world.runtime.services()
  await eventually(() => [sessions.all(), calls.running]).toEqual([[], 0])
  // Every connection and every request has one. Counting collects the garbage first.
  await eventually(() => queryObjects(Footprint, { format: 'count' })).toBe(0)
})
