import { copyFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { expect, test } from 'vitest'
import { idleLimitOf } from '../../../../../src/main/engine/tenant/sources/source.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { engineAtHome, importAll } from '../../setup/clients/support.ts'

async function optionsOf(engine) {
  const { sources } = await engine.invoke('sources.list')
  return sources.map((it) => [it.share, it.follow_client, it.timeout_seconds])
}

test('a backup from before sharing is restored per session, with only a chosen timeout', async () => {
  const file = join(scratchFolder(), 'backup.db')
  copyFileSync(join(import.meta.dirname, '../../../../fixtures/format-2/toolwatch.db'), file)
  const db = new Database(file)
  db.exec(`UPDATE sources SET options_json = json_set(options_json, '$.timeout_seconds', 0.5)
    WHERE name = 'Files'`)
  db.close()

  const engine = testEngine({ scheduled: false })
  await engine.invoke('backup.restore', { file })
  expect(await optionsOf(engine)).toEqual([
    ['session', false, null],
    ['session', false, null],
    ['session', false, 0.5],
    ['all', false, null],
  ])
  expect(engine.services().sources.all().map(idleLimitOf)).toEqual([60_000, Infinity, 500, 60_000])
})

test('60 s is no timeout in an old export, and a chosen one in a new export', async () => {
  const { engine } = engineAtHome()
  const command = (name) => ({ name, enabled: false, target: { type: 'stdio', command: name } })
  const connections = [
    { ...command('new'), timeout_seconds: 60, share: 'agent', follow_client: true },
    { ...command('old'), timeout_seconds: 60 },
  ]
  await importAll(engine, { text: JSON.stringify({ toolwatch_export: 1, connections }) })
  const expected = [
    ['agent', true, 60],
    ['session', false, null],
  ]
  expect(await optionsOf(engine)).toEqual(expected)

  const { engine: next } = engineAtHome()
  await importAll(next, { text: JSON.stringify(await engine.invoke('backup.export')) })
  expect(await optionsOf(next)).toEqual(expected)
})

test('a Tool Host is shared by all', async () => {
  const engine = testEngine({ scheduled: false })
  await engine.invoke('hosts.add', { name: 'Host' })
  await expect(engine.invoke('sources.update', { source: 'Host', share: 'agent' })).rejects.toThrow(
    'shared by all',
  )
})
