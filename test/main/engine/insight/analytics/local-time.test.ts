import { expect, test } from 'vitest'
import {
  localSteps,
  zoneOffset,
} from '../../../../../src/main/engine/insight/analytics/local-time.ts'

function starts(zone, step, since, until) {
  const period = { since: Date.parse(since), until: Date.parse(until) }
  return localSteps(period, step, zoneOffset(zone)).map((piece) =>
    new Date(piece.since).toISOString().slice(5, 16),
  )
}

test.each([
  ['a half-hour zone', 'Asia/Kolkata', '2027-03-01', ['03-01T00:00', '03-01T18:30', '03-02T18:30']],
  ['a 23-hour day', 'Europe/Berlin', '2027-03-27', ['03-27T00:00', '03-27T23:00', '03-28T22:00']],
  [
    'a 25-hour day',
    'America/New_York',
    '2026-11-01',
    ['11-01T00:00', '11-01T04:00', '11-02T05:00'],
  ],
  [
    'a skipped midnight',
    'America/Santiago',
    '2024-09-08',
    ['09-08T00:00', '09-08T04:00', '09-09T03:00'],
  ],
  [
    'a repeated last hour',
    'America/Santiago',
    '2024-04-06',
    ['04-06T00:00', '04-06T03:00', '04-07T04:00'],
  ],
  [
    'a half-hour change',
    'Australia/Lord_Howe',
    '2026-10-03',
    ['10-03T00:00', '10-03T13:30', '10-04T13:00'],
  ],
])('days begin at local midnight with %s', (_, zone, date, expected) => {
  const until = new Date(Date.parse(date) + 2 * 86_400_000).toISOString()
  expect(starts(zone, 'day', date, until)).toEqual(expected)
})

test('hours begin on the local hour', () => {
  expect(starts('Asia/Kathmandu', 'hour', '2027-03-01T00:00Z', '2027-03-01T02:00Z')).toEqual([
    '03-01T00:00',
    '03-01T00:15',
    '03-01T01:15',
  ])
})

test('weeks begin on Monday', () => {
  expect(starts('Europe/Berlin', 'week', '2027-03-20', '2027-04-01')).toEqual([
    '03-20T00:00',
    '03-21T23:00',
    '03-28T22:00',
  ])
})

test('an unknown time zone is named in the error', () => {
  expect(() => zoneOffset('Mars/Olympus')).toThrow('"Mars/Olympus" is not a time zone.')
})
