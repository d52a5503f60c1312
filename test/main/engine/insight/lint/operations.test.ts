import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { flawedCommand, flawedHttpServer } from '../../../../support/flawed-server/index.ts'
import { isRunning } from '../../../../support/processes.ts'

test('a Source is linted when asked, with its credential, in a session of its own', async () => {
  await using server = await flawedHttpServer({
    era: 'legacy',
    flaw: 'origin',
    token: 'tok-9c7e1b',
  })
  const { invoke } = testEngine()
  const source = 'shop'
  await invoke('sources.add', { name: source, target: server.target, wait: true })
  expect(await invoke('lint.last', { source })).toEqual({ running: false, report: null })
  const sessions = [...server.sessions]
  expect(sessions).toHaveLength(1)

  const [report, joined] = await Promise.all([
    invoke('lint.run', { source }),
    invoke('lint.run', { source }),
  ])
  expect(report.findings.map(({ rule }) => rule)).toEqual(['origin'])
  expect(joined).toEqual(report)
  expect(server.requests.filter(({ method }) => method === 'initialize')).toHaveLength(2)
  expect([...server.sessions]).toEqual(sessions)
  expect(await invoke('lint.last', { source })).toEqual({ running: false, report })

  await invoke('sources.update', { source, target: { ...server.target, url: `${server.url}?v=2` } })
  expect((await invoke('lint.last', { source })).report).toBeNull()
  await invoke('sources.update', { source, enabled: false })
  await expect(invoke('lint.run', { source })).rejects.toThrow('is disabled')
})

test.for(['disabled', 'deleted', 'stopping'])('a run and its process end: %s', async (why) => {
  const engine = testEngine()
  const { invoke } = engine
  const source = 'shop'
  const mark = join(scratchFolder(), 'pid')
  writeFileSync(mark, '')
  const target = flawedCommand({ era: 'legacy', flaw: 'ignores-unknown' }, { MARK: mark })
  await invoke('sources.add', { name: source, target, wait: true })
  const ended = invoke('lint.run', { source }).catch((error) => error.message)
  await expect.poll(() => readFileSync(mark, 'utf8')).not.toBe('')
  const pid = Number(readFileSync(mark, 'utf8'))
  expect(isRunning(pid)).toBe(true)

  if (why === 'disabled') await invoke('sources.update', { source, enabled: false })
  else if (why === 'deleted') await invoke('sources.remove', { source })
  else await engine.close()
  expect(isRunning(pid)).toBe(false)
  expect(await ended).toMatch(new RegExp(`^Lint was stopped.*${why}`))
})

test('a Check warns of stray stdout and wrong ids, and lint shows them without secrets', async () => {
  const { invoke } = testEngine()
  const env = { API_TOKEN: 'tok-5f2a9c7e1b3d4680' }
  async function warningsOf(flaw) {
    const target = flawedCommand({ era: 'legacy', flaw }, env)
    const { last_check } = await invoke('sources.add', { name: flaw, target, wait: true })
    return last_check.warnings
  }
  const flaws = ['none', 'stdout-noise', 'reply-id', 'answers-notifications']
  expect(await Promise.all(flaws.map(warningsOf))).toEqual([
    [],
    [expect.stringMatching(/stdout.*toolwatch lint/)],
    [expect.stringMatching(/whose id.*toolwatch lint/)],
    [expect.stringMatching(/whose id.*toolwatch lint/)],
  ])
  const { findings } = await invoke('lint.run', { source: 'stdout-noise' })
  expect(findings[0].message).toMatch(/2 lines to stdout.*Started with/)
  expect(JSON.stringify(findings)).not.toContain(env.API_TOKEN)
})
