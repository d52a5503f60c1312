import { closeSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { storeFile } from '../../../../src/main/engine/base/store/open.ts'
import { scratchFolder, testEngine } from '../../../support/engine.ts'
import { gatewayWithServer } from '../../../support/gateway.ts'

async function trouble(engine) {
  const { attention } = await engine.invoke('system.status')
  return attention.find(({ kind }) => kind === 'store')?.message
}

test('a full disk needs attention from the first failed write until a write succeeds', async () => {
  const { engine, gateway } = await gatewayWithServer()
  const { db } = engine.services()
  db.pragma('max_page_count = 1')
  const { result } = await gateway.call('mcp_echo', { text: 'x'.repeat(100_000) })
  expect(result.content[0].text).toContain('Nothing was sent')
  expect(await trouble(engine)).toMatch(/disk .* is full/)
  await engine.invoke('store.verify')
  expect(await trouble(engine)).toMatch(/disk .* is full/)

  db.pragma('max_page_count = 1000000')
  await engine.invoke('store.verify')
  expect(await trouble(engine)).toBeUndefined()
})

test('a damaged page in a large database needs attention, across starts, until a restore', async () => {
  const first = testEngine()
  const file = join(scratchFolder(), 'saved')
  await first.invoke('backup.create', { file })
  const { db } = first.services()
  db.exec("INSERT INTO payloads VALUES (1, 0, printf('%.*c', 17000000, 'x'), NULL)")
  const page = db
    .prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'saved_examples'")
    .pluck()
    .get()
  await first.close()
  const descriptor = openSync(storeFile(first.home), 'r+')
  writeSync(descriptor, Buffer.alloc(4096, 0xff), 0, 4096, (page - 1) * 4096)
  closeSync(descriptor)

  const second = await first.restart()
  await second.invoke('store.verify')
  expect(await trouble(second)).toMatch(/is damaged/)
  const third = await second.restart()
  expect(await trouble(third)).toMatch(/is damaged/)
  await third.invoke('backup.restore', { file })
  await third.invoke('store.verify')
  expect(await trouble(third)).toBeUndefined()
})
