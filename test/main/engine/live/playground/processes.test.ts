import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { isRunning } from '../../../../support/processes.ts'
import { freePort, withWindows } from '../../../../support/windows.ts'
import { playgroundOf } from './playground.ts'

async function withServer(...settings) {
  const windows = await withWindows(...settings)
  const playground = playgroundOf(windows.engine)
  const here = async () => JSON.parse((await playground.call('here')).result_json)
  return { ...windows, ...playground, here }
}

test('a restart cuts off no client, and finds what has changed though clients run the old code', async () => {
  const { engine, open, up, here, set, names, starts } = await withServer()
  const window = open()
  const { pid } = await window.call()
  const before = await here()
  expect((await up('sessions.list', { memory: false })).sessions).toHaveLength(1)
  expect(engine.services().sessions.all()).toEqual([window.session])

  set({ tools: ['fresh'], stuck: pid })
  expect(await up('playground.restart')).toEqual({ failure: null })
  expect(await names()).toContain('fresh')
  const after = await here()
  expect(after.pid).not.toBe(before.pid)
  expect(starts().filter(isRunning)).toEqual([pid, after.pid])
})

test('with one shared process the client is fixed, and a restart replaces that process', async () => {
  const { open, up, state, here } = await withServer({}, { share: 'all' })
  const window = open()
  const { pid } = await window.call()
  expect((await here()).pid).toBe(pid)
  expect(await state()).toMatchObject({ shared: true })
  await expect(up('playground.setClient', { preset: 'codex' })).rejects.toThrow('shares')
  await up('playground.restart')
  expect((await window.call()).pid).not.toBe(pid)
})

describe('another client', () => {
  test('takes the place of our own copy, changes no catalog, and makes way for a session', async () => {
    const { open, up, here, list, state, starts, versions, names, nextCheck } = await withServer({
      port: await freePort(),
    })
    await up('playground.setClient', { preset: 'gemini-cli' })
    expect(await list('tools')).toMatchObject([{ name: 'here' }])
    const played = await here()
    await nextCheck()
    expect(starts().filter(isRunning)).toEqual([played.pid])
    expect(await up('playground.restart')).toEqual({ failure: null })
    expect([await versions(), await names()]).toEqual([1, ['ask', 'here']])

    const { lists_revision } = await state()
    const { pid } = await open().call()
    expect(starts().filter(isRunning)).toEqual([pid])
    // A window that listed again would start a second copy.
    expect(await state()).toMatchObject({ lists_revision })
    expect((await up('playground.restart')).failure).toContain('share one process')
  })

  test('lets the Check of a restart end before it lists', async () => {
    const { up, set, list, names } = await withServer()
    await up('playground.setClient', { preset: 'gemini-cli' })
    set({ tools: ['fresh'] })
    const [restarted, tools] = await Promise.all([up('playground.restart'), list('tools')])
    expect(restarted.failure).toBeNull()
    expect(tools).toMatchObject([{ name: 'here' }, { name: 'fresh' }])
    expect(await names()).toEqual(['ask', 'fresh', 'here'])
  })

  test('can call a Tool that only it is listed, and leaves once it is idle beside clients', async () => {
    const { open, up, set, call, here, names, starts, nextCheck } = await withServer()
    const { pid } = await open().call()
    await up('playground.setClient', { preset: 'vscode' })
    await here()
    set({ tools: ['mine'] })
    expect(await call('mine')).toMatchObject({ outcome: 'succeeded' })
    expect(await call('mine', {}, { agent: 'Bot' })).toMatchObject({ reason: 'unknown_tool' })
    expect(await names()).not.toContain('mine')
    await nextCheck()
    await nextCheck()
    await expect.poll(() => starts().filter(isRunning)).toEqual([pid])
  })
})

const serverWith = (...tools) => `
  const { writeFileSync } = require('node:fs')
  require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line)
    const result = {
      initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a', version: '1' } },
      'tools/list': { tools: ${JSON.stringify(tools)}.map((name) => ({ name, inputSchema: { type: 'object' } })) },
    }[method]
    const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } }
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }))
  })`

describe('Watch', () => {
  async function another(engine) {
    const target = { type: 'stdio', command: process.execPath, args: ['-e', serverWith()] }
    return (await engine.invoke('sources.add', { name: crypto.randomUUID(), target })).source_id
  }

  async function withProject() {
    const folder = scratchFolder()
    const script = join(folder, 'dist', 'server.cjs')
    function save(code) {
      mkdirSync(join(folder, 'dist'), { recursive: true })
      writeFileSync(`${script}.tmp`, code)
      renameSync(`${script}.tmp`, script)
    }
    writeFileSync(join(folder, 'package.json'), '{}')
    save(serverWith('first'))
    const engine = testEngine()
    const target = { type: 'stdio', command: process.execPath, args: [script] }
    await engine.invoke('sources.add', { name: 'Up', target })
    const playground = playgroundOf(engine)
    const watching = async () => (await playground.state()).watching
    await playground.up('playground.watch', { on: true })
    return { engine, folder, save, watching, ...playground }
  }

  test('restarts on each save, and reports the catalog versions or the failure', async () => {
    const { engine, folder, save, up, watching, list } = await withProject()
    expect(await watching()).toEqual({ folder, ignored: [], last: null })
    save(serverWith('first', 'second'))
    await expect.poll(watching).toMatchObject({ last: { failure: null } })
    const { last } = await watching()
    expect(last.files).toEqual([join('dist', 'server.cjs')])
    expect(last.to_version).toBeGreaterThan(last.from_version)
    expect(await list('tools')).toHaveLength(2)

    save('process.exit(7)')
    await expect.poll(watching).toMatchObject({ last: { failure: expect.stringContaining('7') } })
    rmSync(join(folder, 'dist'), { recursive: true })
    save(serverWith('third'))
    await expect.poll(watching).toMatchObject({ last: { failure: null } })
    await expect.poll(() => list('tools')).toMatchObject([{ name: 'third' }])
    expect((await engine.invoke('calls.list')).calls).toEqual([])

    await up('sources.update', { enabled: false })
    expect(await watching()).toBeNull()
  })

  test('stays on across a restart of the engine, until it is turned off or its Source is disabled', async () => {
    const project = await withProject()
    let { engine, up, state } = project
    async function restart() {
      engine = await engine.restart()
      ;({ up, state } = playgroundOf(engine))
    }
    await restart()
    await expect.poll(state).toMatchObject({ watching: { folder: project.folder } })
    project.save(serverWith('second'))
    await expect.poll(state).toMatchObject({ watching: { last: { failure: null } } })

    for (const turnOff of [
      () => up('playground.watch', { on: false }),
      () => up('sources.update', { enabled: false }),
    ]) {
      await up('playground.watch', { on: true })
      await turnOff()
      await restart()
      await up('sources.update', { enabled: true })
      // Watches start and end in turn, so any that was to come back has done so after this.
      await engine.invoke('playground.watch', { source: await another(engine), on: false })
      expect((await state()).watching).toBeNull()
    }
  })

  test('stops following a file that the server writes at each start', async () => {
    const { save, watching } = await withProject()
    save(`${serverWith('first')}; writeFileSync(__dirname + '/state.json', String(process.pid))`)
    await expect.poll(watching).toMatchObject({ ignored: [join('dist', 'state.json')] })
  })

  test('is refused, with the cause, for a command that has no folder of its own', async () => {
    const engine = testEngine()
    const target = { type: 'stdio', command: 'node', args: ['-e', serverWith('first')] }
    await engine.invoke('sources.add', { name: 'Up', target })
    await expect(engine.invoke('playground.watch', { source: 'Up', on: true })).rejects.toThrow(
      'Set its working folder',
    )
  })
})
