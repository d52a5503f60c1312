import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { sharedRuntime } from '../support/shared-runtime.ts'
import { NOTIFICATIONS } from './features/notifications.ts'
import { QUESTIONS } from './features/questions.ts'
import { READS } from './features/reads.ts'
import { TASKS } from './features/tasks.ts'
import { expectOneCall, valueOf } from './support/expectations.ts'
import { startPeer } from './support/peer.ts'
import { FORM, prepareAnswers } from './support/questions.ts'
import { NEIGHBOUR, openRoute } from './support/route.ts'

const FEATURES = [...QUESTIONS, ...TASKS, ...READS, ...NOTIFICATIONS]
const ERAS = ['legacy', 'modern']

/** Every combination of the values given for each key. */
function combinations(choices) {
  return Object.entries(choices).reduce(
    (rows, [key, values]) => rows.flatMap((row) => values.map((it) => ({ ...row, [key]: it }))),
    [{}],
  )
}

const SIDES = { clientEra: ERAS, clientSide: ['http', 'bridge'], serverSide: ['http', 'stdio'] }
const THROUGH = combinations({ endpoint: ['source', 'combined'], serverEra: ERAS, ...SIDES })
const DIRECT = combinations({ clientEra: ERAS, serverSide: SIDES.serverSide }).map((way) => ({
  ...way,
  endpoint: 'none',
  serverEra: way.clientEra,
  clientSide: way.serverSide,
}))

/** `bridge --source` has a modern client settle on the era of a legacy server, as it would directly. */
const settlesOnLegacy = ({ endpoint, clientSide, clientEra, serverEra }) =>
  endpoint === 'source' &&
  clientSide === 'bridge' &&
  clientEra === 'modern' &&
  serverEra === 'legacy'

const titled = (ways) =>
  ways.map((way) => [
    `${way.clientEra} client (${way.clientSide}), ${way.endpoint === 'none' ? 'no' : way.endpoint} endpoint, ${way.serverEra} server (${way.serverSide})`,
    way,
  ])

let engine
let neighbour
beforeAll(async () => {
  engine = await sharedRuntime()
  neighbour = await startPeer(NEIGHBOUR, 'legacy', 'http')
  await engine.addSource(NEIGHBOUR, neighbour.target)
  return async () => {
    await engine.close()
    await neighbour.close()
  }
})

const WAYS = [...DIRECT, ...THROUGH.filter((way) => !settlesOnLegacy(way))]

describe.concurrent.each(titled(WAYS))('%s', (_, way) => {
  let route
  beforeAll(async () => {
    route = await openRoute(engine, way)
  })
  afterAll(() => route?.close())

  const features = FEATURES.filter(({ when }) => when?.(way) ?? true)
  test.for(features.map(({ name, run }) => [name, run]))(
    '%s',
    { concurrent: false },
    async ([, run]) => {
      await route.reset()
      await run(route)
      expect(neighbour.events.splice(0)).toEqual([])
    },
  )
})

async function routeForTest(way) {
  const route = await openRoute(engine, way)
  onTestFinished(route.close)
  return route
}

test.each(titled(THROUGH.filter(settlesOnLegacy)))(
  '%s: the client settles on the legacy era, and is asked in it',
  async (_, way) => {
    const route = await routeForTest({ ...way, mode: 'auto' })
    expect(route.client.sdk.getNegotiatedProtocolVersion()).toBe('2025-11-25')
    const expectAnswers = prepareAnswers(route.client, [FORM])
    expectAnswers(valueOf(await route.client.call('ask', { rounds: [[FORM.question]] })))
    await expectOneCall(route, 'ask')
  },
)

test.each(
  titled(
    combinations({
      ...SIDES,
      endpoint: ['source', 'combined'],
      serverEra: ['both'],
      clientSide: ['http'],
    }),
  ),
)('%s: the server is spoken to in the era of the client', async (_, way) => {
  const { client, named } = await routeForTest(way)
  expect(valueOf(await client.call(named('whoami'))).era).toBe(way.clientEra)
})
