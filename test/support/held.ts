import { expect } from 'vitest'
import { gatewayWithServer } from './gateway.ts'
import { waitFor } from './waiting.ts'

/** The held Calls, once there are this many. */
export const heldIn = (engine, count = 1) =>
  waitFor(async () => {
    const { calls } = await engine.invoke('held.list')
    expect(calls).toHaveLength(count)
    return calls
  })

/** A Call's record, once it has its Outcome. */
export const endOf = (engine, id) =>
  waitFor(async () => {
    const call = await engine.invoke('calls.get', { id })
    expect(call.outcome).not.toBeNull()
    return call
  })

export const textOf = (answer) => (answer.result ?? answer).content[0].text

/** `gatewayWithServer`, with one rule. */
export async function gatewayWithRule(terms, ...options) {
  const world = await gatewayWithServer(...options)
  const rule = await world.engine.invoke('rules.add', terms)
  return { ...world, rule, held: (count?) => heldIn(world.engine, count) }
}
