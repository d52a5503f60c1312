import fc from 'fast-check'
import { DAY, HOUR, MINUTE, timestamp } from '../../../../../src/shared/time.ts'

const NOW = Date.parse('2027-03-01T12:00:00Z')

/** Spread over twelve days, and crowded around the boundaries of buckets. */
const moment = fc.oneof(
  fc.integer({ min: NOW - 12 * DAY, max: NOW }),
  fc.noBias(fc.integer({ min: NOW - 12 * DAY, max: NOW })),
  fc.noBias(fc.integer({ min: NOW - HOUR, max: NOW })),
  fc
    .tuple(
      fc.constantFrom(15 * MINUTE, HOUR, 4 * HOUR, 64 * HOUR),
      fc.integer({ min: 1, max: 4 }),
      fc.integer({ min: -1, max: 1 }),
    )
    .map(([span, back, nudge]) => (Math.floor(NOW / span) - back) * span + nudge),
)

const agent = fc.constantFrom('a1', 'a2', 'a3', 'playground')
const ending = fc.constantFrom(
  ['succeeded', null],
  ['succeeded', null],
  ['failed', 'tool_error'],
  ['failed', 'not_sent'],
  ['outcome_unknown', 'cancelled'],
  ['cancelled_before_send', 'cancelled'],
  ['blocked', 'paused'],
  ['denied', 'not_assigned'],
  ['unsupported', 'task_handle'],
  ['other', 'unknown_tool'],
  ['safety_blocked', 'secret_in_arguments'],
  [null, null],
)

export const anyCall = fc
  .record({
    at: moment,
    agent,
    source: fc.constantFrom('s1', 's2', ''),
    native: fc.constantFrom('get', 'put'),
    tool: fc.constantFrom('mcp_get', 'mcp_put', 'mcp_renamed'),
    task: fc.nat(9),
    ending,
    kind: fc.constantFrom('tool', 'tool', 'tool', 'tool', 'tool', 'tool', 'prompt', 'resource'),
  })
  .map(({ ending: [outcome, reason], task, ...call }) => ({
    ...call,
    ...(call.kind !== 'tool' && { native: '', tool: '' }),
    task: `${call.agent}-${task}`,
    outcome,
    reason,
  }))

export const sometimes = (arbitrary) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary)

export const anySelection = fc
  .record({
    period: fc.tuple(moment, moment).map((ends) => ends.toSorted((a, b) => a - b).map(timestamp)),
    agent: sometimes(agent),
    source: sometimes(fc.constantFrom('s1', 's2', 's3')),
    tool: sometimes(fc.constantFrom('mcp_get', 'mcp_renamed', 'mcp_absent')),
    native_tool: sometimes(fc.constantFrom('get', 'put')),
    playground: fc.boolean(),
  })
  .map(({ period: [since, until], ...selection }) => ({ ...selection, since, until }))

const SETS = { running: [null], confirmed: ['succeeded', 'failed'] }

/** The plain meaning of a query's filters. */
export function matching(calls, query) {
  const fields = {
    agent: 'agent',
    source: 'source',
    tool: 'tool',
    native_tool: 'native',
    reason: 'reason',
    task: 'task',
    kind: 'kind',
  }
  return calls.filter(
    (call) =>
      !(call.at < Date.parse(query.since)) &&
      !(call.at >= Date.parse(query.until)) &&
      (query.playground || query.agent !== undefined || call.agent !== 'playground') &&
      (!query.outcome || (SETS[query.outcome] ?? [query.outcome]).includes(call.outcome)) &&
      Object.entries(fields).every(
        ([name, field]) => query[name] === undefined || query[name] === call[field],
      ),
  )
}

/** Lets one engine serve every run of a property. */
export function forgetCalls(db) {
  for (const table of ['calls', 'untallied', 'rollups', 'tasks', 'unknown_calls'])
    db.exec(`DELETE FROM ${table}`)
}
