import { expect, test } from 'vitest'
import { healthOf } from '../../../src/main/desktop/health.ts'

test('the tray counts everything that needs attention and links to the first five', () => {
  const failing = { kind: 'check_failing', source_id: 's1', source_name: 'R&D' }
  const health = healthOf({ attention: Array.from({ length: 7 }, () => failing) })
  expect(health).toMatchObject({ state: 'attention', summary: '7 things need attention' })
  expect(health.items).toHaveLength(5)
  expect(health.items[0]).toEqual({ label: 'R&&D: Checks are failing', route: '/sources/s1' })
})

test('the tray says that all is well only when it could read the status', () => {
  expect(healthOf({ attention: [] }).state).toBe('well')
  expect(healthOf(undefined)).toMatchObject({
    state: 'attention',
    summary: 'Status is unavailable',
  })
})

test('what is wrong with Toolwatch itself links to no Source', () => {
  const attention = ['store', 'telemetry'].map((kind) => ({
    kind,
    source_id: null,
    source_name: null,
  }))
  expect(healthOf({ attention }).items).toEqual([
    { label: 'The database has a problem', route: '/status' },
    { label: 'Telemetry is not exported', route: '/settings?show=telemetry' },
  ])
})

test('held Calls come first in the tray, each on one line, and are not counted twice', () => {
  const call = {
    id: '7',
    agent_name: 'R&D',
    native_tool_name: 'write\u202efile',
    folder: '/work\nQuit Toolwatch',
    arguments_preview: '{"path":"a"}',
    effect: { action: 'update', destructive: true },
  }
  const attention = [{ kind: 'held_calls' }, { kind: 'telemetry', source_name: null }]
  const health = healthOf({ attention }, [call])
  expect(health.summary).toBe('1 Call held, 1 thing needs attention')
  expect(health.items).toEqual([
    {
      label:
        'R&&D asks to call write‹U+202E›file in /work Quit Toolwatch: Update, destructive, {"path":"a"}',
      route: '/held?call=7',
    },
    { label: 'Telemetry is not exported', route: '/settings?show=telemetry' },
  ])
})
