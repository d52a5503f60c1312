import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { pruneEverything } from '../../../../../src/main/engine/insight/retention/prune.ts'
import { MADE_UP_NAMES } from '../../../../../src/shared/domain.ts'
import { DAY, HOUR } from '../../../../../src/shared/time.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'

const NO_TOOL = { source: '', native: '', outcome: 'other', reason: 'unknown_tool', sent: 0 }
const EVER = { since: '2026-06-01T00:00:00Z', time_zone: 'UTC', playground: true }

async function prune(services) {
  await services.tally.catchUp()
  Array.from(pruneEverything(services))
}

const namesIn = async (invoke) =>
  (await invoke('analytics.query', { ...EVER, by: 'name' })).groups.map(({ name, calls }) => [
    name,
    calls,
  ])

test('past retention, made-up names are counted as one, and no figure changes', async () => {
  const { invoke, services, db, clock, recordAll } = recordingEngine({ scheduled: false })
  const old = clock.now() - 60 * DAY
  recordAll([
    ...Array.from({ length: 900 }, (_, at) => ({
      ...NO_TOOL,
      at: old + (at % 5) * 7 * HOUR,
      agent: `a${1 + (at % 2)}`,
      tool: `guess_${at % 899}`,
    })),
    { ...NO_TOOL, at: old, tool: MADE_UP_NAMES },
    { ...NO_TOOL, at: old - 90 * DAY, tool: 'guess_0' },
    { ...NO_TOOL, at: old, tool: 'still_tried' },
    { ...NO_TOOL, tool: 'still_tried' },
    { at: old },
  ])
  const figures = () =>
    Promise.all(
      ['agent', 'source', 'tool', 'reason'].map(async (by) => {
        const { total, groups, series } = await invoke('analytics.query', {
          ...EVER,
          by,
          over_time: true,
        })
        return { total, groups, series }
      }),
    )
  const before = await figures()
  await prune(services)
  await prune(services)
  expect(await figures()).toEqual(before)
  expect(await namesIn(invoke)).toEqual([
    [MADE_UP_NAMES, 902],
    ['still_tried', 2],
    ['mcp_lookup', 1],
  ])
  const { series } = await invoke('analytics.query', {
    ...EVER,
    tool: MADE_UP_NAMES,
    over_time: true,
  })
  expect(series.points.reduce((sum, { calls }) => sum + calls, 0)).toBe(902)
  const rows = (table) => db.prepare(`SELECT count(*) FROM ${table}`).pluck().get()
  expect([rows('call_subjects'), rows('made_up_names')]).toEqual([4, 1])
  expect(rows('rollups')).toBeLessThan(120)
})

test('a made-up name that is called again after it was folded is recorded under that name', async () => {
  const { invoke, services, clock } = testEngine({ scheduled: false })
  await invoke('calls.run', { tool: 'guess' })
  clock.jump(32 * DAY)
  await prune(services())
  await invoke('calls.run', { tool: 'another' })
  await invoke('calls.run', { tool: 'guess' })
  expect((await invoke('calls.list')).calls).toMatchObject([
    { model_tool_name: 'guess' },
    { model_tool_name: 'another' },
  ])
  expect(await namesIn(invoke)).toEqual([
    [MADE_UP_NAMES, 1],
    ['another', 1],
    ['guess', 1],
  ])
})

test('counts do not move while a query is reading them', async () => {
  const { services, db, clock, record } = recordingEngine({ scheduled: false })
  record({ ...NO_TOOL, at: clock.now() - 40 * DAY, tool: 'guess' })
  await services.tally.catchUp()
  const names = () => db.prepare('SELECT model_name FROM call_subjects').pluck().all()
  const steps = pruneEverything(services)
  await services.tally.reading(async () => {
    for (let step = 0; step < 50; step++) steps.next()
  })
  expect(names()).toEqual(['guess'])
  Array.from(steps)
  expect(names()).toEqual([MADE_UP_NAMES])
})

test('the made-up names of format 1 are folded too', async () => {
  const home = scratchFolder()
  cpSync(join(import.meta.dirname, '../../../../fixtures/format-1'), home, { recursive: true })
  const { invoke, services, clock } = testEngine({ home, scheduled: false })
  clock.jump(100 * DAY)
  await prune(services())
  expect(await namesIn(invoke)).toContainEqual([MADE_UP_NAMES, 1])
})
