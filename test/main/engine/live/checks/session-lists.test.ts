import { describe, expect, test } from 'vitest'
import { pruneEverything } from '../../../../../src/main/engine/insight/retention/prune.ts'
import { DAY, MINUTE, SECOND } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'
import { isRunning } from '../../../../support/processes.ts'
import { sessionsOn, withWindows } from '../../../../support/windows.ts'

const namesOf = (tools) => tools.map(({ nativeName }) => nativeName)

describe('a Check through a session', () => {
  test('takes no difference of folder or capabilities for a change, and finds a real one', async () => {
    const { open, set, up, names, versions, starts, nextCheck } = await withWindows({
      tools: ['old'],
    })
    expect(await names()).toEqual(['ask', 'here', 'old'])
    const [one, two] = [open(), open()]
    expect(namesOf(await one.list())).toEqual(['here', 'old'])
    await two.list()
    await nextCheck()
    expect(await versions()).toBe(1)

    set({ tools: ['new'] })
    await nextCheck()
    await one.call('announce')
    await nextCheck()
    expect([await names(), await versions()]).toEqual([['ask', 'here', 'new'], 2])
    expect((await up('history.diff')).changed).toBe(0)
    expect([...one.lease().tools.keys()]).toEqual(['here', 'new'])

    await Promise.all([one.end(), two.end()])
    await nextCheck()
    expect([await versions(), starts().length]).toEqual([2, 4])
  })

  test('follows list_changed from a session that never listed', async () => {
    const { engine, open, set, names, nextCheck } = await withWindows()
    const window = open({ combined: true })
    await window.call()
    set({ tools: ['new'] })
    await window.call('announce')
    const before = engine.clock.now()
    await nextCheck()
    expect(await names()).toEqual(['ask', 'here', 'new'])
    expect(engine.clock.now() - before).toBeLessThan(SECOND)
  })

  test('finds what changed between sessions, in a known folder or with a new version', async () => {
    const { open, set, names } = await withWindows({ tools: ['old'] })
    const first = open()
    await first.list()
    await first.end()
    set({ tools: ['new'] })
    await open({ folder: first.folder }).list()
    expect(await names()).toEqual(['ask', 'here', 'new'])

    set({ tools: ['new', 'newer'], version: '2' })
    await open().list()
    expect(await names()).toEqual(['ask', 'here', 'new', 'newer'])
  })

  test('leaves a stuck process running, and asks another', async () => {
    const { engine, open, set, up } = await withWindows()
    const [healthy, stuck] = [open(), open()]
    await healthy.list()
    const { pid } = await stuck.call()
    set({ stuck: pid })
    const checking = up('sources.check')
    await expect
      .poll(async () => (await up('traffic.list')).messages.at(-1).method)
      .toContain('tools/list')
    await engine.clock.advance(30 * SECOND)
    expect(await checking).toMatchObject({ ok: true })
    expect([isRunning(pid), (await stuck.call()).pid]).toEqual([true, pid])
  })

  test('does not start a process again that has crashed', async () => {
    const { open, up } = await withWindows()
    const window = open()
    await window.send('exit')
    expect(await up('sources.check')).toMatchObject({ ok: true })
    expect(window.lease().pid).toBeUndefined()
  })

  test("is not needed at a URL, where a change that Toolwatch finds reaches the sessions' lists", async () => {
    const { engine, server } = await gatewayWithServer({ tools: [tool('old')] })
    const window = sessionsOn(engine)()
    await window.list()
    const relisted = new Promise((resolve) => engine.services().checks.relisted.on(resolve))
    server.setTools([tool('new')])
    await engine.invoke('sources.check', { source: 'Up' })
    expect([...(await relisted).tools.keys()]).toEqual(['new'])
  })
})

describe('definitions that only sessions get', () => {
  test('await review, even after their session, and two of one name can both be approved', async () => {
    const { engine, open, up } = await withWindows({}, { review_changes: true })
    const { approvals } = engine.services()
    const [one, two] = [open(), open()]
    const tools = [...(await one.list()), ...(await two.list())]
    await one.end()
    const waiting = (await up('history.review')).tools
    expect(waiting).toMatchObject(Array(2).fill({ native_tool_name: 'here', kind: 'changed' }))

    const shown = []
    for (const { native_tool_name, definition_hash } of waiting) {
      const seen = { native_tool_name, definition_hash }
      shown.push(
        (await up('history.reviewDefinitions', { name: native_tool_name, definition_hash })).after,
      )
      expect(tools.some((it) => approvals.isAwaiting(it))).toBe(true)
      await up('sources.approve', { tools: [seen] })
    }
    expect(new Set(shown).size).toBe(2)
    expect(tools.some((it) => approvals.isAwaiting(it))).toBe(false)
    expect((await up('sources.get')).awaiting_review_count).toBe(0)
  })

  test('are pruned only once no session has them', async () => {
    const { engine, open } = await withWindows({}, {}, { scheduled: false })
    const { definitions } = engine.services().catalog
    const window = open()
    const [{ definitionId }] = await window.list()
    engine.clock.jump(40 * DAY)
    Array.from(pruneEverything(engine.services()))
    expect(definitions.json(definitionId)).toContain('here')
    await window.end()
    Array.from(pruneEverything(engine.services()))
    expect(definitions.json(definitionId)).toBe('{}')
  })
})

describe("a server that needs a client's arguments", () => {
  const QUIET = { failing_since: null, needs_client: true }

  test("is never started without them, and a session's list counts as its Check", async () => {
    const { engine, open, up, base, starts, nextCheck } = await withWindows(
      { needsArgument: true },
      { args: ['${env:TOOLWATCH_INPUT_WORKSPACEFOLDER}'] },
    )
    await nextCheck()
    expect(await up('sources.get')).toMatchObject({ ...QUIET, last_check: null })
    await expect(up('sources.check')).rejects.toThrow('only for a client’s window')

    const window = open({ args: [...base, '/work/a'] })
    await window.list()
    await nextCheck()
    await nextCheck()
    expect(await up('sources.get')).toMatchObject({ ...QUIET, freshness: 'active' })
    await window.end()
    await engine.clock.advance(60 * MINUTE)
    expect(await up('sources.get')).toMatchObject({ ...QUIET, freshness: 'expired' })
    expect([starts().length, engine.events.filter(({ type }) => type === 'notice')]).toEqual([
      1,
      [],
    ])

    expect((await engine.invoke('report.get')).outages).toEqual([])
    const { intervals } = await up('timeline.get', { hours: 24 })
    expect(intervals.map(({ state }) => state)).toEqual(['needs_client', 'active', 'needs_client'])

    const { checks, sources } = engine.services()
    await checks.renew(sources.find('Up'), open({ args: [...base, '/work/b'] }).session)
    expect((await up('sources.get')).freshness).toBe('active')
  })

  test('is known by running for a client and not alone', async () => {
    const { open, up, base, starts, nextCheck } = await withWindows({ needsArgument: true })
    expect((await up('sources.get')).last_check.ok).toBe(false)
    const window = open({ args: [...base, '/work/a'] })
    await window.list()
    await window.end()
    await nextCheck()
    const started = starts().length
    await nextCheck()
    expect(await up('sources.get')).toMatchObject({ ...QUIET, last_check: { ok: true } })
    expect(starts()).toHaveLength(started)
  })

  test('is failing when it does not start for a client either', async () => {
    const { open, up, base } = await withWindows(
      { needsArgument: true },
      { args: ['${env:CLAUDE_PROJECT_DIR}'] },
    )
    await expect(open({ args: base }).list()).rejects.toThrow('exited with code 2')
    await expect.poll(async () => (await up('sources.get')).last_check?.failure.stage).toBe('spawn')
  })
})

describe('the surface', () => {
  const surfaceOf = (engine) =>
    engine.services().catalog.surfaceOf(engine.services().sources.find('Up'))
  const itemsOf = async (engine, type) => (await engine.invoke('items.list', { type })).items

  test('is read page by page, masked, kept across a restart, and forgotten with its Source', async () => {
    const token = 'tok-5f2c9e71d0b34a68'
    const { engine, up } = await withWindows(
      { prompts: ['a', 'b'], instructions: `Use ${token}` },
      { env: { API_TOKEN: token } },
    )
    const surface = surfaceOf(engine)
    expect(surface).toMatchObject({
      revision: '2025-11-25',
      capabilities: { prompts: {} },
      serverInfo: { name: 'windows' },
    })
    const items = await itemsOf(engine)
    expect(items).toMatchObject([
      { description: expect.stringMatching(/^Use (?!tok)/) },
      { name: 'a' },
      { name: 'b' },
      { name: 'note://{id}' },
    ])
    await up('sources.check')
    expect(surfaceOf(engine)).toBe(surface)

    const next = await engine.restart({ scheduled: false })
    expect(surfaceOf(next)).toEqual(surface)
    expect(await itemsOf(next)).toEqual(items)
    await next.invoke('sources.remove', { source: 'Up' })
    await next.invoke('sources.forget', { source: 'Up' })
    expect(surfaceOf(next)).toBeUndefined()
    expect(await itemsOf(next)).toEqual([])
  })

  test('fails no Check when prompts cannot be listed, and is only Tools under strict', async () => {
    const { engine, set, up } = await withWindows({ prompts: ['a'], instructions: 'Hello' })
    set({ prompts: 'broken' })
    const { ok, warnings } = await up('sources.check')
    expect([ok, warnings.length, (await itemsOf(engine, 'prompt')).length]).toEqual([true, 2, 1])
    set({ prompts: 'unknown' })
    expect(await up('sources.check')).toMatchObject({ ok: true, warnings: [] })
    expect(await itemsOf(engine, 'prompt')).toEqual([])

    await up('sources.update', { contract: 'strict' })
    expect([surfaceOf(engine).capabilities, await itemsOf(engine)]).toEqual([{ tools: {} }, []])
  })

  test('of unsaved settings is asked for with every capability too', async () => {
    const { engine, base } = await withWindows({}, { enabled: false })
    const target = { type: 'stdio', command: process.execPath, args: base }
    expect((await engine.invoke('sources.test', { target })).tool_count).toBe(2)
  })
})
