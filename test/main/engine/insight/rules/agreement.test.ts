import { setImmediate } from 'node:timers/promises'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MINUTE, SECOND } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const declaring = (...keys) => ({
  inputSchema: { type: 'object', properties: Object.fromEntries(keys.map((key) => [key, {}])) },
})
const TOOLS = [
  tool('get_file', declaring('path')),
  tool('delete_file', { ...declaring('path'), annotations: { readOnlyHint: true } }),
  tool('run_query', declaring('sql')),
]
const toolName = fc.constantFrom(...TOOLS.map(({ name }) => name))
const sometimes = (arbitrary) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 2 }, arbitrary)
const often = fc.constantFrom(true, true, true, false)

const anyRule = fc
  .record({
    action: fc.constantFrom('deny', 'ask', 'limit'),
    agent: sometimes(fc.constantFrom('Bot', 'Bot', 'Playground')),
    source: sometimes(fc.constant('Up')),
    tool: sometimes(fc.constantFrom('*_file', 'run_query', 'get*')),
    effects: sometimes(fc.constantFrom(['changes'], ['delete'], ['read', 'send'])),
    arguments: sometimes(
      fc.constantFrom([{ pointer: '/path', glob: '/etc/*' }], [{ pointer: '', glob: '*993*' }]),
    ),
    repeat: fc.constantFrom(false, false, false, true),
    per_minute: fc.constantFrom(1, 2),
  })
  .map((rule) => (rule.action === 'limit' ? rule : { ...rule, per_minute: null }))

const anyCall = fc.record({
  name: toolName,
  json: fc.constantFrom(
    '{"path":"/etc/passwd"}',
    '{"path":["a",9007199254740993]}',
    String.raw`{"p\u0061th":"\/etc/a"}`,
    '{"sql":"SELECT 1"}',
    '{"sql":"DROP TABLE a"}',
    // The server drops these, so their Outcome is unknown.
    '{"lose":true,"path":"a"}',
    '{"path":"a","lose":true}',
  ),
  asItself: fc.boolean(),
  allow: often,
})

const anyStep = fc.oneof(
  { arbitrary: fc.record({ call: anyCall }), weight: 14 },
  { arbitrary: fc.record({ add: anyRule }), weight: 4 },
  { arbitrary: fc.record({ remove: fc.nat() }), weight: 2 },
  fc.record({ wait: fc.constantFrom(20 * SECOND, MINUTE) }),
  fc.record({ didNotRun: fc.constant(true) }),
  fc.oneof(
    fc.record({ switched: fc.record({ tool: toolName, on: often }) }),
    fc.record({ callsAllowed: often }),
  ),
)

async function world() {
  const made = await gatewayWithServer({ tools: TOOLS })
  const { engine, server, agent, gateway, lastCall } = made
  let arrived = 0
  server.intercept((message, _req, res) => {
    if (message?.method !== 'tools/call') return false
    arrived++
    return message.params.arguments.lose === true && Boolean(res.destroy())
  })

  /** Through the gateway, with the arguments' text as it is. Answers the Call if it is held. */
  async function call({ name, json, asItself, allow }) {
    const before = arrived
    const state = { ended: false, held: false }
    const params = `{"name":"${asItself ? name : `mcp_${name}`}","arguments":${json}}`
    const answered = fetch(gateway.url + (asItself ? `/${server.source.source_id}` : ''), {
      method: 'POST',
      body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`,
      headers: {
        authorization: `Bearer ${agent.token}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
    })
      .then((response) => response.text())
      .finally(() => (state.ended = true))
    while (!state.ended && !state.held) {
      const [held] = (await engine.invoke('held.list')).calls
      if (held) await engine.invoke(allow ? 'held.allow' : 'held.decline', { id: held.id })
      state.held = held !== undefined
      await setImmediate()
    }
    await answered
    const recorded = await lastCall()
    expect(arrived - before).toBe(Number(recorded.sent))
    // A Check lifts a pause, which would depend on which earlier Calls the rules let through.
    if (recorded.outcome === 'outcome_unknown')
      await engine.invoke('sources.check', { source: 'Up' })
    return { ...recorded, held: state.held, refusal: recorded.sent ? null : recorded.reason }
  }

  async function change({ wait = 1, switched, callsAllowed, didNotRun }) {
    engine.clock.stall(wait)
    if (switched)
      await engine.invoke('agents.switchTool', { agent: 'Bot', source: 'Up', ...switched })
    if (callsAllowed !== undefined)
      await engine.invoke('sources.update', { source: 'Up', calls_allowed: callsAllowed })
    const [unknown] = didNotRun ? (await engine.invoke('calls.unknown')).calls : []
    if (unknown) await engine.invoke('calls.resolve', { ids: [unknown.id], verdict: 'did_not_run' })
  }

  return { ...made, call, change }
}

/** The rules of which `rule try` says that they match this Call. */
async function triedOn(engine, rules, { id }) {
  const trials = await Promise.all(rules.map(({ input }) => engine.invoke('rules.try', input)))
  return rules.filter((_, at) => trials[at].calls.some((call) => call.id === id))
}

/** Deny wins, then a limit that is used up, then ask. */
function foreseen(matched, now, allow) {
  const isUsedUp = ({ input, sentAt }) =>
    sentAt.filter((at) => at > now - MINUTE).length >= (input.per_minute ?? Infinity)
  if (matched.some(({ input }) => input.action === 'deny')) return { refusal: 'rule', held: false }
  if (matched.some(isUsedUp)) return { refusal: 'rate_limited', held: false }
  const held = matched.some(({ input }) => input.action === 'ask')
  return { refusal: held && !allow ? 'declined' : null, held }
}

test('no rule admits a Call that would be refused without it, and why, rule try, the lists and the Call path agree', async () => {
  const met = new Set()
  const histories = fc.array(anyStep, { minLength: 60, maxLength: 60 })

  for (const steps of fc.sample(histories, { seed: 16, numRuns: 8 })) {
    const [ruled, free] = [await world(), await world()]
    const { engine, gateway } = ruled
    const rules = new Map()
    const said = []

    for (const step of steps) {
      await Promise.all([ruled.change(step), free.change(step)])
      if (step.add) {
        const { id } = await engine.invoke('rules.add', step.add)
        if (!rules.has(id)) rules.set(id, { id, input: step.add, sentAt: [] })
      }
      const removed = [...rules.keys()][step.remove % rules.size]
      if (rules.delete(removed)) await engine.invoke('rules.remove', { id: removed })
      if (!step.call) continue

      const question = { agent: 'Bot', tool: `mcp_${step.call.name}` }
      const why = await engine.invoke('agents.why', question)
      const isListed = (await gateway.names()).includes(question.tool)
      const { tools } = await engine.invoke('rules.bearing', { agent: 'Bot' })
      const bearing = tools.find((one) => one.native_tool_name === step.call.name)?.rules ?? []
      said.push({ question, why })
      await Promise.all([ruled.change({}), free.change({})])
      const [call, without] = await Promise.all([ruled.call(step.call), free.call(step.call)])

      const now = engine.clock.now()
      const matched = await triedOn(engine, [...rules.values()], call)
      const byRules = foreseen(matched, now, step.call.allow)
      expect(call).toMatchObject(without.sent ? byRules : { refusal: without.refusal, held: false })
      if (call.sent) for (const { sentAt } of matched) sentAt.push(now)

      // Why knows no arguments: it may be unsure, and is never wrong.
      const isSure = bearing.every(({ always }) => always)
      const beforeAnswer = { reason: call.held ? null : call.refusal, held: call.held }
      expect(why).toMatchObject(isSure ? beforeAnswer : {})
      expect(call.sent && (!why.callable || (why.held && !call.held))).toBe(false)
      expect(bearing.map(({ id }) => id)).toEqual(
        expect.arrayContaining(matched.map(({ id }) => id)),
      )
      expect(isListed).toBe(why.callable || why.reason === 'rate_limited')

      met.add(`${call.refusal}${call.held ? ', held' : ''}${isSure ? '' : ', by the Call'}`)
      if (matched.some(({ input }) => input.repeat)) met.add('repeat')
    }
    for (const { question, why } of said) {
      const past = await engine.invoke('agents.why', { ...question, at: why.at })
      // No timer ran meanwhile, so the record has the engine as asleep.
      expect({ ...past, engine_running: true }).toEqual(why)
    }
  }
  const ends = ['null', 'null, held', 'declined, held', 'rule', 'rate_limited']
  expect([...met]).toEqual(
    expect.arrayContaining([
      ...ends,
      ...ends.map((end) => `${end}, by the Call`),
      'repeat',
      'switched_off',
    ]),
  )
})
