import { expect, test } from 'vitest'
import { HOUR, MINUTE } from '../../../../../src/shared/time.ts'
import { testEngine } from '../../../../support/engine.ts'
import { addServer } from '../../../../support/gateway.ts'

const lengths = (spans) =>
  spans.map(({ state, since, until }) => [state, (Date.parse(until) - Date.parse(since)) / MINUTE])

test('time asleep and time disabled are not shown as outages', async () => {
  const engine = testEngine()
  const { source } = await addServer(engine, 'Up')
  await engine.invoke('sources.update', { source: 'Up', enabled: false })
  await engine.clock.advance(10 * MINUTE)
  engine.clock.jump(HOUR)
  engine.wake()
  await engine.invoke('sources.update', { source: 'Up', enabled: true, name: 'Back' })
  await engine.clock.advance(MINUTE)

  const timeline = await engine.invoke('timeline.get', { source: 'Back', hours: 24 })
  expect(lengths(timeline.intervals)).toEqual([
    ['active', 7],
    ['disabled', 3],
    ['not_running', 60],
    ['active', 1],
  ])
  expect(lengths(timeline.downtime)).toEqual([[undefined, 60]])
  expect(timeline.marks.map(({ text }) => text)).toEqual([
    'Added',
    'Disabled',
    expect.stringMatching(/^First catalog: \d+ Tools$/),
    'Allowing calls',
    'Renamed from Up',
  ])
  const { strips } = await engine.invoke('timeline.strips', { hours: 24 })
  expect(strips).toEqual({ [source.source_id]: timeline.intervals })
})

test('a period that starts in an outage knows that the catalog had been observed', async () => {
  const engine = testEngine()
  const server = await addServer(engine, 'Up')
  await server.close()
  await engine.clock.advance(2 * HOUR)
  const until = new Date(engine.clock.now() + 30 * MINUTE).toISOString()
  const { intervals } = await engine.invoke('timeline.get', { source: 'Up', hours: 1, until })
  expect(lengths(intervals)).toEqual([['expired', 30]])
})

test('an empty list is told apart from an active catalog', async () => {
  const engine = testEngine()
  await addServer(engine, 'Up', { tools: [] })
  await engine.clock.advance(MINUTE)
  const { intervals } = await engine.invoke('timeline.get', { source: 'Up', hours: 1 })
  expect(lengths(intervals)).toEqual([['no_tools_reported', 1]])
})

test('Check history is newest first, in pages, and can keep to failures', async () => {
  const engine = testEngine({ scheduled: false })
  const server = await addServer(engine, 'Up')
  await engine.invoke('sources.check', { source: 'Up' })
  await server.close()
  await engine.invoke('sources.check', { source: 'Up' })
  const read = async (input) => {
    const { checks, total } = await engine.invoke('timeline.checks', { source: 'Up', ...input })
    return { total, stages: checks.map(({ failure }) => failure?.stage ?? 'ok') }
  }
  expect(await read({ limit: 2 })).toEqual({ total: 3, stages: ['connect', 'ok'] })
  expect(await read({ offset: 2 })).toEqual({ total: 3, stages: ['ok'] })
  expect(await read({ only_failed: true })).toEqual({ total: 1, stages: ['connect'] })
  const { checks } = await engine.invoke('timeline.get', { source: 'Up', hours: 1 })
  expect(checks).toMatchObject([{ succeeded: 2, failed: 1 }])
})
