import { closeSync, openSync, writeSync } from 'node:fs'
import { expect, test } from 'vitest'
import { gatewayWithServer } from '../../../../support/gateway.ts'

test('Status still answers, and names the damage, when its own read meets a damaged page', async () => {
  const { engine, server } = await gatewayWithServer()
  server.setToken('changed')
  await engine.invoke('sources.check', { source: 'Up' })
  const { db } = engine.services()
  const pages = db
    .prepare(`SELECT rootpage FROM sqlite_schema WHERE tbl_name = 'unknown_calls'`)
    .pluck()
    .all()
  const size = db.pragma('page_size', { simple: true })
  db.exec('PRAGMA wal_checkpoint(TRUNCATE); PRAGMA shrink_memory')
  const file = openSync(db.name, 'r+')
  for (const page of pages) writeSync(file, Buffer.alloc(size, 0xff), 0, size, (page - 1) * size)
  closeSync(file)

  expect((await engine.invoke('system.status')).attention).toMatchObject([
    { kind: 'store', source_id: null, message: expect.stringContaining('damaged') },
    { kind: 'check_failing', source_name: 'Up' },
  ])
})
