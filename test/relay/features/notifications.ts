import { expect } from 'vitest'
import { waitFor } from '../../support/waiting.ts'
import { CANCELLED, expectOneCall, valueOf } from '../support/expectations.ts'
import { LEVELS } from '../support/surface.ts'

const LISTS = { tools: 'listTools', prompts: 'listPrompts', resources: 'listResources' }
const logged = (levels) => levels.map((level) => ({ level, logger: 'relay', data: { at: level } }))

async function changeList(route, kind, list) {
  const { client, peer, named } = route
  const names = async () => (await client.sdk[list]())[kind].map(({ name }) => name)
  // A name that no other Source has is not qualified at the combined endpoint.
  const added = `${peer.name}_new`
  const listed = kind === 'resources' ? added : named('new').replace(/^new$/, added)
  expect(await names()).not.toContain(listed)
  const leave = await client.watchList(kind)

  await peer.add(kind, added)
  await waitFor(async () => {
    expect(client.heard(`${kind}/list_changed`)).not.toEqual([])
    expect(await names()).toContain(listed)
  })
  await leave()
  if (kind !== 'tools') return
  expect(valueOf(await client.call(listed))).toEqual([])
  await expectOneCall(route, added)
}

export const NOTIFICATIONS = [
  {
    name: 'a subscriber hears of its resource until it unsubscribes, and of no other',
    async run({ client, peer }) {
      const updated = () => client.heard('resources/updated').map(({ uri }) => uri)
      const [first, second] = ['first', 'second'].map(peer.uri)
      await client.sdk.listResources()

      const leaveFirst = await client.subscribe(first)
      await peer.update('second')
      await peer.update('first')
      await waitFor(() => expect(updated()).toEqual([first]))

      await leaveFirst()
      const leaveSecond = await client.subscribe(second)
      await peer.update('first')
      await peer.update('second')
      await waitFor(() => expect(updated()).toEqual([first, second]))
      await leaveSecond()
    },
  },

  ...Object.entries(LISTS).map(([kind, list]) => ({
    name: `the client hears that the list of ${kind} changed, and then finds the change`,
    run: (route) => changeList(route, kind, list),
  })),

  {
    name: 'the client gets the logs at its level and above',
    async run({ client, named }) {
      for (const level of ['warning', 'debug']) {
        client.reset()
        await client.callAtLevel(level, named('log'))
        const expected = logged(LEVELS.slice(LEVELS.indexOf(level)))
        await waitFor(() => expect(client.heard('message')).toMatchObject(expected))
      }
    },
  },

  {
    name: 'a request that names no log level gets no logs',
    when: ({ clientEra }) => clientEra === 'modern',
    async run({ client, named }) {
      await client.call(named('log'))
      await client.callAtLevel('error', named('log'))
      await waitFor(() => expect(client.heard('message')).toMatchObject(logged(['error'])))
    },
  },

  {
    name: 'a log outside any Call arrives',
    when: ({ clientEra, serverEra }) => clientEra === 'legacy' && serverEra === 'legacy',
    async run({ client, named, peer }) {
      await client.call(named('whoami'))
      const [message] = logged(['error'])
      await peer.caller.sendLoggingMessage(message)
      await waitFor(() => expect(client.heard('message')).toEqual([message]))
    },
  },

  {
    name: 'progress reaches the client, and cancellation the server',
    async run(route) {
      const cancel = new AbortController()
      const steps = []
      function onprogress(step) {
        steps.push(step)
        cancel.abort()
      }
      const call = route.client.call(route.named('wait'), {}, { onprogress, signal: cancel.signal })
      await expect(call).rejects.toThrow(/aborted/)
      expect(steps).toEqual([{ progress: 1, total: 2, message: 'Halfway' }])
      await expectOneCall(route, 'wait', CANCELLED)
    },
  },
]
