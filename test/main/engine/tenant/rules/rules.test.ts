import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { durably } from '../../../../../src/main/engine/base/store/open.ts'
import { LIMITS } from '../../../../../src/shared/limits.ts'
import { MASK } from '../../../../../src/shared/payload.ts'
import { presetRule, RULE_PRESETS } from '../../../../../src/shared/rules.ts'
import { SECOND, timestamp } from '../../../../../src/shared/time.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'
import { testRuntime } from '../../../../support/runtime.ts'
import { apiCaller } from '../../../server/catalog-api/caller.ts'
import { imported } from '../../setup/clients/support.ts'

const tools = [tool('get_note'), tool('delete_note')]
const DENY = { action: 'deny', tool: 'delete_*' }
const listed = async (engine, input) => (await engine.invoke('rules.list', input)).rules
const natives = (list) => list.map((one) => one.native_tool_name)

describe('adding', () => {
  test('the same rule twice gives the first, whatever the order of its conditions', async () => {
    const engine = testEngine()
    const conditions = [
      { pointer: '/a', glob: '1' },
      { pointer: '/b', glob: '2' },
    ]
    const first = await engine.invoke('rules.add', {
      action: 'ask',
      effects: ['send', 'delete'],
      arguments: conditions,
    })
    const again = {
      action: 'ask',
      effects: ['delete', 'send', 'send'],
      arguments: conditions.toReversed(),
    }
    expect(await engine.invoke('rules.add', again)).toEqual(first)
    expect(await engine.invoke('rules.add', { ...again, replace: first.id })).toEqual(first)
    expect(await listed(await engine.restart())).toEqual([first])
  })

  test('an edit that is refused leaves the old rule, and one that is not replaces it', async () => {
    const engine = testEngine()
    const old = await engine.invoke('rules.add', DENY)
    await expect(engine.invoke('rules.add', { action: 'limit', replace: old.id })).rejects.toThrow(
      'per minute',
    )
    expect(await listed(engine)).toEqual([old])
    const edited = await engine.invoke('rules.add', { action: 'ask', replace: old.id })
    expect(await listed(engine)).toEqual([edited])
    await expect(engine.invoke('rules.remove', { id: old.id })).rejects.toMatchObject({
      code: 'not_found',
    })
  })

  test.for([
    [{ per_minute: 5 }, 'Only a limit'],
    [{ action: 'limit', per_minute: 0 }, 'from 1 to'],
    [{ agent: 'Nobody' }, 'Nobody'],
    [{ agent: '' }, 'agent'],
    [{ source: 'Nothing' }, 'Nothing'],
    [{ tool: '' }, 'cannot be empty'],
    [{ tool: 'a'.repeat(LIMITS.globCharacters + 1) }, 'at most 1,000'],
    [{ arguments: [{ pointer: 'path', glob: '*' }] }, 'starts with a slash'],
    [{ arguments: [{ pointer: '/a~b', glob: '*' }] }, '~0'],
    [{ arguments: [{ pointer: '/key', glob: MASK }] }, 'secret'],
  ])('%j is refused', async ([change, cause]) => {
    const engine = testEngine()
    await expect(engine.invoke('rules.add', { action: 'deny', ...change })).rejects.toThrow(cause)
    expect(await listed(engine)).toEqual([])
  })

  test('in a transaction that fails changes nothing, and tells nobody', async () => {
    const engine = testEngine()
    const { db, rules } = engine.services()
    const old = rules.find((await engine.invoke('rules.add', DENY)).id)
    let told = 0
    rules.saved.on(() => told++)
    expect(() =>
      durably(db, () => {
        rules.change([{ ...old, action: 'ask' }], [old])
        throw new Error('A later part failed')
      }),
    ).toThrow('A later part failed')
    expect([rules.all(), told]).toEqual([[old], 0])
  })

  test('stops at the limit, where an edit still works', async () => {
    const engine = testEngine()
    const { rules } = engine.services()
    const first = rules.find((await engine.invoke('rules.add', DENY)).id)
    rules.change(
      Array.from({ length: LIMITS.rules - 1 }, (_, at) => ({ ...first, tool: `t${at}` })),
    )
    await expect(engine.invoke('rules.add', { action: 'ask' })).rejects.toThrow(
      'at most 1,000 rules',
    )
    await engine.invoke('rules.add', { action: 'ask', replace: first.id })
    expect(await listed(engine)).toHaveLength(LIMITS.rules)
  })

  test('refuses a known secret, and masks one that became known later', async () => {
    const engine = testEngine()
    const token = 'sk-live-4f9Qx72LmZp81RtV'
    const withToken = { action: 'deny', arguments: [{ pointer: '/key', glob: `*${token}` }] }
    await engine.invoke('rules.add', withToken)
    await addServer(engine, 'Up', {}, { target: { auth: { mode: 'bearer', token } } })
    expect((await listed(engine))[0].arguments[0].glob).toBe(`*${MASK}`)
    await expect(engine.invoke('rules.add', { ...withToken, action: 'ask' })).rejects.toThrow(
      'secret',
    )
  })

  test('a preset is recognised on its Agent alone', async () => {
    const engine = testEngine()
    const { id } = await engine.invoke('agents.add', { name: 'Bot' })
    for (const preset of Object.values(RULE_PRESETS)) {
      const rule = await engine.invoke('rules.add', { ...preset.rule, agent: id })
      expect(presetRule(await listed(engine), preset, id)).toEqual(rule)
      expect(presetRule(await listed(engine), preset, 'playground')).toBeUndefined()
    }
  })
})

describe('a Tool that is denied whatever its arguments', () => {
  test('leaves both endpoints, and their clients are told', async () => {
    const { engine, server, gateway } = await gatewayWithServer({ tools }, { contract: 'extended' })
    const told = new Set()
    const clients = await Promise.all(
      ['', `/${server.source.source_id}`].map((path) => gateway.client(2, {}, path)),
    )
    const names = () =>
      Promise.all(
        clients.map(async (it) => (await it.listTools()).tools.map(({ name }) => name).toSorted()),
      )
    const before = await names()
    for (const client of clients) {
      client.setNotificationHandler('notifications/tools/list_changed', () => void told.add(client))
      await client.listen({ toolsListChanged: true })
    }

    const { id } = await engine.invoke('rules.add', DENY)
    await expect.poll(() => told.size).toBe(2)
    expect(await names()).toEqual([['mcp_get_note'], ['get_note']])
    told.clear()
    await engine.invoke('rules.remove', { id })
    await expect.poll(() => told.size).toBe(2)
    expect(await names()).toEqual(before)
  })

  test('is not found in search mode, and cannot be called through it', async () => {
    const { engine, gateway, lastCall } = await gatewayWithServer({ tools })
    await engine.invoke('agents.update', { agent: 'Bot', search_mode: true })
    await engine.invoke('rules.add', DENY)
    const found = JSON.stringify(await gateway.call('find_tools', { query: 'note' }))
    expect([found.includes('get_note'), found.includes('delete_note')]).toEqual([true, false])
    await gateway.call('call_tool', { name: 'mcp_delete_note' })
    expect(await lastCall()).toMatchObject({ outcome: 'denied', reason: 'rule', sent: false })
  })

  test("leaves its own Agent's lists, and no other's", async () => {
    const runtime = await testRuntime()
    await addServer(runtime, 'Up', { tools })
    const api = await apiCaller(runtime)
    await runtime.invoke('rules.add', {
      action: 'deny',
      arguments: [{ pointer: '/id', glob: '*' }],
    })
    for (const [name, expected] of [
      ['Bound', ['get_note']],
      ['Free', ['delete_note', 'get_note']],
    ]) {
      const { id: agent } = await runtime.invoke('agents.add', { name, sources: ['Up'] })
      if (name === 'Bound') await runtime.invoke('rules.add', { ...DENY, agent })
      expect(natives((await runtime.invoke('tools.list', { agent })).tools)).toEqual(expected)
      expect(
        natives((await api.get(`/agents/${agent}/tools?order_by_name=native`)).body.tools),
      ).toEqual(expected)
      expect((await runtime.invoke('fit.report', { agent })).tool_count).toBe(expected.length)
    }
    const [row] = (await runtime.invoke('agents.tools', { agent: 'Bound' })).tools
    expect(row).toMatchObject({ native_tool_name: 'delete_note', withheld_because: 'rule' })
  })
})

test('a repeated key carries no value past a rule', async () => {
  const { engine, gateway, lastCall } = await gatewayWithServer({ tools })
  await engine.invoke('rules.add', { action: 'deny', arguments: [{ pointer: '/id', glob: 'a' }] })
  for (const members of [
    '"arguments":{"id":"a","id":"b"}',
    '"arguments":{"id":"b"},"arguments":{"id":"a"}',
  ]) {
    const params = `{"name":"mcp_get_note",${members}}`
    await (
      await gateway.post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`)
    ).text()
    expect(await lastCall()).toMatchObject({ reason: 'rule', sent: false })
  }
})

describe('a rule', () => {
  const reasonFor = async (engine, agent, at) =>
    (await engine.invoke('agents.why', { agent, tool: 'mcp_delete_note', at })).reason

  test('outlasts renames, and its Source being deleted and added again, until that is forgotten', async () => {
    const { engine, server } = await gatewayWithServer({ tools })
    await engine.invoke('rules.add', { ...DENY, agent: 'Bot', source: 'Up' })
    await engine.invoke('agents.update', { agent: 'Bot', name: 'Robot' })
    await engine.invoke('sources.update', { source: 'Up', name: 'Notes' })
    await engine.invoke('sources.remove', { source: 'Notes' })
    await engine.invoke('sources.add', { name: 'Notes', target: { type: 'http', url: server.url } })
    await engine.invoke('agents.assign', { agent: 'Robot', sources: ['Notes'] })
    expect(await listed(engine)).toMatchObject([{ agent_name: 'Robot', source_name: 'Notes' }])
    expect(await reasonFor(engine, 'Robot')).toBe('rule')

    await engine.invoke('sources.remove', { source: 'Notes' })
    await engine.invoke('sources.forget', { source: 'Notes' })
    expect(await listed(engine)).toEqual([])
    await expect(engine.invoke('rules.add', { ...DENY, source: 'Notes' })).rejects.toThrow(
      'forgotten',
    )
  })

  test('ends with its Agent, and still explains the time before', async () => {
    const { engine } = await gatewayWithServer({ tools })
    const general = await engine.invoke('rules.add', { action: 'ask' })
    await engine.invoke('rules.add', { ...DENY, agent: 'Bot' })
    const then = timestamp(engine.clock.now())
    engine.clock.jump(SECOND)
    await engine.invoke('agents.remove', { agent: 'Bot' })
    expect(await listed(engine)).toEqual([general])
    expect(await reasonFor(engine, 'Bot', then)).toBe('rule')
  })

  test('comes back with a backup', async () => {
    const { engine, gateway } = await gatewayWithServer({ tools })
    const rule = await engine.invoke('rules.add', DENY)
    const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
    await engine.invoke('rules.remove', { id: rule.id })
    await engine.invoke('backup.restore', { file })
    expect(await listed(engine)).toEqual([rule])
    expect(await gateway.names()).toEqual(['mcp_get_note'])
  })

  test('outlasts each restore of a backup that lacks it, unless its Agent or Source goes', async () => {
    const { engine, gateway } = await gatewayWithServer({ tools })
    const old = await engine.invoke('rules.add', { action: 'ask', tool: 'old' })
    await addServer(engine, 'Remade')
    const { file } = await engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
    await engine.invoke('rules.remove', { id: old.id })
    await engine.invoke('rules.add', { action: 'ask', tool: 'old' })
    const later = await engine.invoke('rules.add', { ...DENY, agent: 'Bot', source: 'Up' })
    await engine.invoke('sources.remove', { source: 'Remade' })
    await engine.invoke('sources.forget', { source: 'Remade' })
    await engine.invoke('agents.add', { name: 'New' })
    await engine.invoke('rules.add', { action: 'deny', agent: 'New' })
    for (const source of ['Remade', 'New']) {
      await addServer(engine, source)
      await engine.invoke('rules.add', { action: 'deny', source })
    }

    for (let time = 0; time < 2; time++) {
      const { kept_rules } = await engine.invoke('backup.restore', { file })
      const remade = await engine.invoke('sources.get', { source: 'Remade' })
      expect(kept_rules).toMatchObject([{ id: later.id }, { source_id: remade.source_id }])
      expect(await listed(engine)).toEqual([old, ...kept_rules])
      expect(await gateway.names()).toEqual(['mcp_get_note'])
    }
  })

  test('is kept by a restore of a backup in which it had been removed', async () => {
    const engine = testEngine()
    const backUp = () => engine.invoke('backup.create', { file: join(scratchFolder(), 'saved') })
    const { id } = await engine.invoke('rules.add', DENY)
    const withIt = await backUp()
    await engine.invoke('rules.remove', { id })
    for (const { file } of [withIt, await backUp()]) await engine.invoke('backup.restore', { file })
    expect(await listed(engine)).toMatchObject([DENY])
  })

  test('still binds a client after an undo and a new set-up, and under a new Agent', async () => {
    const { engine, connect } = await imported('cursor')
    await engine.invoke('rules.add', { ...DENY, agent: (await connect()).agent_id })
    await engine.invoke('clients.undo', { client: 'cursor' })
    const { agent_id: again } = await connect()
    const { agent_id: other } = await connect({ print: true })
    expect(other).not.toBe(again)
    for (const agent of [again, other])
      expect(await listed(engine, { agent })).toMatchObject([{ ...DENY, agent_id: agent }])
  })
})
