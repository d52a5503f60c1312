import { expect, test } from 'vitest'
import { PAYLOAD_FLAGS } from '../../../../../src/main/engine/base/store/payload-flags.ts'
import { MASK } from '../../../../../src/shared/payload.ts'
import { HOUR, SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'

const ENV_FILES = { action: 'deny', arguments: [{ pointer: '/path', glob: '*.env' }] }

test('a trial counts the Calls of Tools in its period, gives the newest matches, and saves nothing', async () => {
  const { invoke, clock, record, recordAll } = recordingEngine()
  const now = clock.now()
  record({ at: now - 2 * HOUR, native: 'delete_a' })
  record({ kind: 'resource', native: '' })
  record({ source: '', native: '', outcome: 'other', reason: 'unknown_tool', sent: 0 })
  const calls = recordAll(
    Array.from({ length: 2500 }, (_, at) => ({
      at: now - 3000 + at,
      native: at % 2 ? 'delete_a' : 'get_a',
    })),
  )
  const rule = { action: 'deny', tool: 'delete_*', limit: 2 }
  expect(await invoke('rules.try', { ...rule, since: timestamp(now - HOUR) })).toMatchObject({
    matched: 1250,
    total: 2501,
    calls: [{ id: calls[2499].id }, { id: calls[2497].id }],
    undecided: 0,
    over_limit: null,
    counted_since: null,
  })
  expect(await invoke('rules.try', { ...rule, newest: 11 })).toMatchObject({
    matched: 5,
    total: 11,
    counted_since: timestamp(calls[2490].at),
  })
  expect(await invoke('rules.try', { ...rule, newest: 2502 })).toMatchObject({
    matched: 1251,
    counted_since: null,
  })
  expect(await invoke('rules.list')).toEqual({ rules: [] })
})

test('arguments that are not on record whole leave a Call undecided, unless the rest decides', async () => {
  const { invoke, recordAll } = recordingEngine()
  const [masked, cut] = [PAYLOAD_FLAGS.argumentsMasked, PAYLOAD_FLAGS.argumentsCut]
  recordAll([
    {},
    { args: '{"path":".env","text":"abc', flags: cut },
    { args: `{"path":"${MASK}"}`, flags: masked },
    { args: `{"path":".env","n":${MASK}}`, flags: masked },
    { args: `{"path":"${MASK}/.env"}`, flags: masked },
    { args: `{"path":"a.txt","key":"${MASK}"}`, flags: masked },
  ])
  expect(await invoke('rules.try', ENV_FILES)).toMatchObject({ matched: 1, undecided: 4, total: 6 })
  for (const other of [{ tool: 'other' }, { repeat: true }])
    expect(await invoke('rules.try', { ...ENV_FILES, ...other })).toMatchObject({
      matched: 0,
      undecided: 0,
    })
  expect(await invoke('rules.try', { action: 'ask' })).toMatchObject({ matched: 6, undecided: 0 })
})

test('a limit is replayed for each Agent, over the Calls that would have been sent', async () => {
  const { invoke, clock, recordAll } = recordingEngine()
  const at = (second, fields) => ({ at: clock.now() - HOUR + second * SECOND, ...fields })
  recordAll([
    at(0),
    at(1, { outcome: 'denied', reason: 'switched_off', sent: 0 }),
    at(2),
    at(3, { agent: 'a2' }),
    at(4),
    at(59, { outcome: 'blocked', reason: 'rate_limited', sent: 0 }),
    at(60),
  ])
  expect(await invoke('rules.try', { action: 'limit', per_minute: 2 })).toMatchObject({
    matched: 7,
    over_limit: 2,
  })
  expect(await invoke('rules.try', { action: 'limit' })).toMatchObject({
    matched: 7,
    over_limit: null,
  })
})
