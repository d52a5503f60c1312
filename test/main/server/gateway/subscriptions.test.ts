import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SECOND } from '../../../../src/shared/time.ts'
import { scratchFolder } from '../../../support/engine.ts'
import { legacyClient, modernClient } from '../../../support/raw-clients.ts'
import { waitFor } from '../../../support/waiting.ts'
import { withPuppet } from './puppet.ts'

const capabilities = { resources: { subscribe: true } }
const MISSING = { code: -32_602, message: 'No such resource' }
const updateOf = (uri) => ({ method: 'notifications/resources/updated', params: { uri } })

function acknowledge({ id, say }, resourceSubscriptions) {
  const _meta = { 'io.modelcontextprotocol/subscriptionId': id }
  const params = { _meta, notifications: { resourceSubscriptions } }
  say({ method: 'notifications/subscriptions/acknowledged', params })
}

test('subscriptions that are made together each get their own answer', async () => {
  const { url, agent, next } = await withPuppet('legacy', { capabilities })
  const requests = ['a://missing', 'a://1'].map((uri) => ({
    jsonrpc: '2.0',
    id: uri,
    method: 'resources/subscribe',
    params: { uri },
  }))
  void (async () => {
    for (;;) {
      const { params, answer, fail } = await next('resources/subscribe')
      if (params.uri === 'a://1') answer({})
      else fail(MISSING)
    }
  })()
  const headers = { authorization: `Bearer ${agent.token}`, 'content-type': 'application/json' }
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(requests) })
  const answers = await response.json()
  expect(Object.fromEntries(answers.map(({ id, result, error }) => [id, result ?? error]))).toEqual(
    {
      'a://missing': MISSING,
      'a://1': {},
    },
  )
})

test('a subscription that a modern server refuses leaves the earlier ones standing', async () => {
  const { legacy, next } = await withPuppet('modern', { capabilities })
  const client = await legacy()
  const heard = await client.stream()
  const first = client.request('resources/subscribe', { uri: 'a://1' })
  const standing = await next('subscriptions/listen')
  acknowledge(standing, ['a://1'])
  await first

  const second = client.request('resources/subscribe', { uri: 'a://missing' })
  ;(await next('subscriptions/listen')).fail(MISSING)
  expect((await second).error).toEqual(MISSING)

  standing.say(updateOf('a://1'))
  expect(await heard.next()).toMatchObject(updateOf('a://1'))
})

test('a client is acknowledged only what its server has acknowledged', async () => {
  const { modern, next } = await withPuppet('modern', { capabilities })
  const notifications = { resourceSubscriptions: ['a://1', 'a://missing'] }
  const listening = modern().request('subscriptions/listen', { notifications })
  acknowledge(await next('subscriptions/listen'), ['a://1'])
  expect((await listening).params.notifications).toEqual({ resourceSubscriptions: ['a://1'] })
})

test('one URI that a legacy server refuses costs a modern client no other', async () => {
  const { modern, next } = await withPuppet('legacy', { capabilities })
  const notifications = { resourceSubscriptions: ['a://1', 'a://missing'] }
  const listening = modern().request('subscriptions/listen', { notifications })
  ;(await next('resources/subscribe')).answer({})
  ;(await next('resources/subscribe')).fail(MISSING)
  expect((await listening).params.notifications).toEqual({ resourceSubscriptions: ['a://1'] })
})

test('listening for many unknown URIs has each server list its resources once', async () => {
  const results = { 'resources/list': () => ({ resources: [] }) }
  const { gateway, agent, received } = await withPuppet('legacy', { capabilities, results })
  const resourceSubscriptions = Array.from({ length: 20 }, (_, n) => `a://${n}`)
  await modernClient(gateway.url, agent.token).request('subscriptions/listen', {
    notifications: { resourceSubscriptions },
  })
  expect(received('resources/list')).toHaveLength(1)
})

test('the resources of a server that is always slow are listed, and announced once', async () => {
  const { engine, gateway, agent, next } = await withPuppet('legacy', {
    capabilities,
  })
  const resources = [{ uri: 'a://1', name: 'one' }]
  const client = await legacyClient(gateway.url, agent.token)
  const heard = await client.stream()
  async function listSlowly() {
    const listing = client.request('resources/list')
    const asked = await next('resources/list')
    await engine.clock.advance(10 * SECOND)
    const { result } = await listing
    asked.answer({ resources })
    return result.resources
  }
  expect(await listSlowly()).toEqual([])
  expect((await heard.next()).method).toBe('notifications/resources/list_changed')
  expect(await listSlowly()).toEqual(resources)
})

test('a client that is heard from while the engine is replaced belongs to the new one', async () => {
  const results = { 'resources/subscribe': () => ({}) }
  const { engine, legacy, received } = await withPuppet('legacy', { capabilities, results })
  const client = await legacy()
  await client.stream()
  await client.request('resources/subscribe', { uri: 'a://1' })
  const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
  const { sessions, events } = engine.services()
  // The announcement of an earlier change falls due just after the old sessions have ended.
  sessions.ended.on(() =>
    queueMicrotask(() => events.emit({ type: 'changed', topics: ['sources'] })),
  )

  await engine.invoke('backup.restore', { file })

  await waitFor(() => expect(received('resources/subscribe')).toHaveLength(2))
  expect(sessions.all()).toEqual([])
  expect(engine.services().sessions.all()).toHaveLength(1)
})
