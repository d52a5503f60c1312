import fc from 'fast-check'
import { expect, test } from 'vitest'
import { gapsIn, stateSpans } from '../../../../../src/main/engine/insight/timeline/intervals.ts'
import { MINUTE } from '../../../../../src/shared/time.ts'

const minutes = (since, until) => ({ since: since * MINUTE, until: until * MINUTE })
const check = (minute, found = 'tools') => ({ at: minute * MINUTE, found })

function statesOf(period, past) {
  return stateSpans(period, { checks: [], downtime: [], disabled: [], ...past }).map(
    ({ state, failing, since, until }) => [
      failing ? `${state}, failing` : state,
      since / MINUTE,
      until / MINUTE,
    ],
  )
}

test('a catalog is active for seven minutes after each success', () => {
  expect(statesOf(minutes(0, 40), { checks: [check(2), check(7), check(30, 'no_tools')] })).toEqual(
    [
      ['not_observed', 0, 2],
      ['active', 2, 14],
      ['expired', 14, 30],
      ['no_tools_reported', 30, 37],
      ['expired', 37, 40],
    ],
  )
})

test('a Source is failing from its first failed Check to the next success', () => {
  const checks = [check(0), check(1, 'failure'), check(5, 'failure'), check(9)]
  expect(statesOf(minutes(0, 10), { checks })).toEqual([
    ['active', 0, 1],
    ['active, failing', 1, 7],
    ['expired, failing', 7, 9],
    ['active', 9, 10],
  ])
})

test('a lapse is put down to downtime or policy, neither of which shortens a catalog', () => {
  const past = { checks: [check(-1)], downtime: [minutes(2, 10)], disabled: [minutes(8, 15)] }
  expect(statesOf(minutes(0, 20), past)).toEqual([
    ['active', 0, 6],
    ['not_running', 6, 10],
    ['disabled', 10, 15],
    ['expired', 15, 20],
  ])
})

test('overlapping uptime leaves only the real gaps', () => {
  const uptime = [minutes(-5, 8), minutes(2, 4), minutes(12, 15), minutes(30, 40)]
  expect(gapsIn(minutes(0, 20), uptime)).toEqual([minutes(8, 12), minutes(15, 20)])
})

test('the intervals agree with the state worked out for each minute alone', () => {
  const moments = fc
    .array(fc.integer({ min: -20, max: 80 }), { maxLength: 10 })
    .map((list) => list.toSorted((a, b) => a - b))
  const spans = moments.map((list) =>
    list.flatMap((since, at) => (at % 2 === 0 ? [minutes(since, list[at + 1] ?? 90)] : [])),
  )
  const checks = moments.map((list) =>
    list.map((minute, at) =>
      check(minute, ['tools', 'failure', 'no_tools'][(minute + at + 21) % 3]),
    ),
  )

  function stateAt(now, past) {
    const covers = ({ since, until }) => since <= now && now < until
    const ended = past.checks.filter(({ at }) => at <= now)
    const last = ended.findLast(({ found }) => found !== 'failure')
    const failing = ended.at(-1)?.found === 'failure'
    const fresh = last && now - last.at < 7 * MINUTE
    if (failing || !fresh) {
      if (past.downtime.some(covers)) return 'not_running'
      if (past.disabled.some(covers)) return 'disabled'
    }
    const lapsed = last ? 'expired' : 'not_observed'
    const state = fresh ? { tools: 'active', no_tools: 'no_tools_reported' }[last.found] : lapsed
    return failing ? `${state}, failing` : state
  }

  fc.assert(
    fc.property(fc.record({ checks, downtime: spans, disabled: spans }), (past) => {
      const eachMinute = statesOf(minutes(0, 60), past).flatMap(([state, since, until]) =>
        Array.from({ length: until - since }, () => state),
      )
      expect(eachMinute).toEqual(Array.from({ length: 60 }, (_, at) => stateAt(at * MINUTE, past)))
    }),
    { seed: 7, numRuns: 300 },
  )
})

test('a Source that needs a client has not lapsed between sessions, and fails only while tried', () => {
  const checks = [check(5), check(30, 'failure'), check(32, 'failure'), check(90)]
  const past = { checks, downtime: [minutes(20, 25)], needsClient: true }
  expect(statesOf(minutes(0, 100), past)).toEqual([
    ['needs_client', 0, 5],
    ['active', 5, 12],
    ['needs_client', 12, 20],
    ['not_running', 20, 25],
    ['needs_client', 25, 30],
    ['expired, failing', 30, 52],
    ['needs_client', 52, 90],
    ['active', 90, 97],
    ['needs_client', 97, 100],
  ])
})
