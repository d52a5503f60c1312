import { expect, test } from 'vitest'
import { HOUR } from '../../../../../src/shared/time.ts'
import { addServer, gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

const source = 'Up'
const needing = (name, ...required) => tool(name, { inputSchema: { type: 'object', required } })

async function watched(tools, settings) {
  const all = await gatewayWithServer({ tools }, settings)
  async function changeTo(next) {
    all.engine.clock.jump(HOUR)
    all.server.setTools(next)
    await all.engine.invoke('sources.check', { source })
  }
  return { ...all, changeTo }
}

test('versions are listed newest first, and only a change of content makes one', async () => {
  const { engine, changeTo } = await watched([tool('a'), tool('b')])
  await changeTo([tool('b'), tool('a')])
  await changeTo([needing('a', 'id'), tool('c')])
  expect(await engine.invoke('history.versions', { source })).toMatchObject({
    total: 2,
    versions: [{ changes: { added: 1, removed: 1, changed: 1, breaking: 2 } }, { changes: null }],
  })
})

test('any two versions can be compared, and the latest two by default', async () => {
  const { engine, changeTo } = await watched([tool('a')])
  await changeTo([tool('a'), tool('b')])
  await changeTo([tool('a'), tool('b'), tool('c')])
  const { versions } = await engine.invoke('history.versions', { source })
  const added = async (range) =>
    (await engine.invoke('history.diff', { source, ...range })).tools.map(
      (each) => each.native_tool_name,
    )
  expect(await added({})).toEqual(['c'])
  expect(await added({ from: versions[2].id })).toEqual(['b', 'c'])
  expect(await added({ to: versions[2].id })).toEqual(['a'])
})

test('another Source’s version is not found', async () => {
  const { engine } = await watched([tool('a')])
  await addServer(engine, 'Other')
  const { to } = await engine.invoke('history.diff', { source: 'Other' })
  await expect(engine.invoke('history.diff', { source, from: to.id })).rejects.toMatchObject({
    code: 'not_found',
  })
})

test('definitions are shown with their digits and their invisible characters', async () => {
  const { engine, changeTo } = await watched([tool('a')])
  const _meta = { id: JSON.rawJSON('9007199254740993') }
  await changeTo([tool('a', { description: 'Safe\u202e\u{e0041}', _meta })])
  const sides = await engine.invoke('history.definitions', { source, name: 'a' })
  expect(sides.before).toContain('"description": "The a Tool"')
  expect(sides.after).toContain('"description": "Safe‹U+202E›‹U+E0041›"')
  expect(sides.after).toContain('9007199254740993')
})

test('the impact names the Agents, the model names and the success before and after', async () => {
  const { engine, gateway, changeTo } = await watched([tool('echo'), tool('fail')])
  await addServer(engine, 'Other', { tools: [tool('find')] })
  await engine.invoke('agents.add', { name: 'Unassigned', sources: ['Other'] })
  const callTimes = async (name, times) => {
    for (let done = 0; done < times; done++) await gateway.call(name)
  }
  await callTimes('mcp_echo', 10)
  await changeTo([tool('echo'), tool('fail'), tool('find')])
  await callTimes('mcp_echo', 9)
  await callTimes('mcp_fail', 3)
  await engine.invoke('agents.add', { name: 'Later', sources: [] })
  engine.clock.jump(1000)
  await engine.invoke('agents.assign', { agent: 'Later', sources: [source] })

  expect((await engine.invoke('history.impact', { source })).impact).toMatchObject({
    agents: [{ name: 'Bot' }],
    renamed: [{ source_name: 'Other', before: 'mcp_find', after: 'mcp_other_find' }],
    before: { succeeded: 10, confirmed_success_rate: 100 },
    after: { succeeded: 9, failed: 3, confirmed_success_rate: 75 },
  })
})

test('an Agent that had the changed Tool switched off is not affected', async () => {
  const { engine, changeTo } = await watched([tool('a'), tool('b')])
  await engine.invoke('agents.switchTool', { agent: 'Bot', tool: 'mcp_a', on: false })
  await changeTo([needing('a', 'id'), tool('b')])
  expect((await engine.invoke('history.impact', { source })).impact.agents).toEqual([])
})

test('a breaking change is announced once, a harmless one never, and none when muted', async () => {
  const { engine, changeTo } = await watched([tool('a'), tool('b')])
  await changeTo([tool('a'), tool('b'), tool('c')])
  await changeTo([tool('a'), tool('c')])
  await changeTo([tool('a'), tool('b'), tool('c')])
  await changeTo([tool('a'), tool('c')])
  await engine.invoke('sources.update', { source, muted: true })
  await changeTo([tool('c')])
  await engine.invoke('history.versions', { source })
  expect(engine.events.filter(({ title }) => title?.includes('breaking'))).toEqual([
    {
      type: 'notice',
      title: 'Up changed in a breaking way',
      body: 'b: The Tool was removed.',
      route: expect.stringMatching(/\?tab=changes&from=\d+&to=\d+$/),
    },
  ])
})

test('review compares with what was approved, and approves only the definition seen', async () => {
  const { engine, gateway, changeTo } = await watched([tool('a'), tool('b')])
  await engine.invoke('sources.update', { source, review_changes: true })
  await changeTo([needing('a', 'id'), tool('b')])
  const [seen] = (await engine.invoke('history.review', { source })).tools
  await changeTo([{ ...needing('a', 'id'), title: 'A' }, tool('b'), tool('c')])

  const stale = { native_tool_name: 'a', definition_hash: seen.definition_hash }
  await expect(engine.invoke('sources.approve', { source, tools: [stale] })).rejects.toThrow(
    /chang/,
  )
  await expect(engine.invoke('history.reviewDefinitions', { source, ...seen })).rejects.toThrow(
    /changed again/,
  )
  const { tools } = await engine.invoke('history.review', { source })
  expect(tools).toMatchObject([
    { native_tool_name: 'a', kind: 'changed', breaking: true },
    { native_tool_name: 'c', kind: 'added' },
  ])
  expect(await gateway.names()).toEqual(['mcp_b'])
  await engine.invoke('sources.approve', { source, tools: [tools[0]] })
  expect(await gateway.names()).toEqual(['mcp_a', 'mcp_b'])
})
