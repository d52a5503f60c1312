import { expect, test } from 'vitest'
import { withAwakeTime } from '../../../../src/main/engine/base/clock.ts'
import { LIMITS } from '../../../../src/shared/limits.ts'
import { HOUR } from '../../../../src/shared/time.ts'
import { fakeClock } from '../../../support/fake-clock.ts'
import { on, overHttp, overStdio, textOf } from './support.ts'

/** The engine's real deadlines, over time that moves only when told to. */
function suspendable() {
  const time = fakeClock()
  async function suspend(ms) {
    time.stall(ms)
    await time.advance(0)
  }
  return { time, suspend, clock: withAwakeTime(time) }
}

test('a deadline counts only the time that the engine was awake', async () => {
  const { time, suspend, clock } = suspendable()
  const ran = []
  clock.deadline(5000, () => ran.push('deadline'))
  clock.after(5000, () => ran.push('schedule'))
  await time.advance(2000)
  await suspend(HOUR)
  await time.advance(2999)
  expect(ran).toEqual(['schedule'])
  await time.advance(1)
  expect(ran).toEqual(['schedule', 'deadline'])
})

test('an answer that is read in the turn in which its deadline passes still counts', async () => {
  const { time, clock } = suspendable()
  const ran = []
  const cancel = clock.deadline(100, () => ran.push('deadline'))
  const advancing = time.advance(100)
  cancel()
  await advancing
  expect(ran).toEqual([])
})

test('a Call outlasts a suspension, and still times out afterwards if it stays silent', async () => {
  const { time, suspend, clock } = suspendable()
  const { server, call } = await overHttp({}, { clock })
  const answered = call('hold')
  await server.waitForCall()
  await suspend(HOUR)
  server.release()
  expect(textOf(await answered)).toBe('released')

  const silent = call('hold')
  await server.waitForCall(2)
  await suspend(HOUR)
  await time.advance(LIMITS.callIdleMs)
  expect(await silent).toMatchObject({ reason: 'timeout' })
})

test('a Check outlasts a suspension between its pages', async () => {
  const { suspend, clock } = suspendable()
  const suspending = on('tools/list', () => suspend(HOUR).then(() => false))
  const { names } = await overHttp({ pageSize: 4, ...suspending }, { clock })
  expect(await names()).toContain('announce')
})

test('a command’s start-up outlasts a suspension', async () => {
  const { suspend, clock } = suspendable()
  const { names, logged } = overStdio({}, { clock })
  const listing = names()
  await logged('sent', 'server/discover')
  await suspend(HOUR)
  expect(await listing).toContain('echo')
})
