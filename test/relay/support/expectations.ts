import { expect, vi } from 'vitest'

export const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 })

/** The value that the test server put in a result's text. */
export function valueOf(result) {
  expect(result.isError, JSON.stringify(result)).toBeFalsy()
  return JSON.parse(result.content[0].text)
}

export const SUCCEEDED = { outcome: 'succeeded', reason: null }
export const CANCELLED = { outcome: 'outcome_unknown', reason: 'cancelled' }

/** The Tool started once and ended once, and Toolwatch recorded one Call with that ending. */
export async function expectOneCall(route, tool, ending = SUCCEEDED) {
  const events = ['started', ending === CANCELLED ? 'cancelled' : 'finished']
  await eventually(() => expect(route.peer.events).toEqual(events))
  await expectRecords(route, [{ native_tool_name: tool, sent: true, ...ending }])
}

export async function expectRecords(route, records) {
  if (route.endpoint === 'none') return
  await eventually(async () => expect(await route.records()).toMatchObject(records))
}
