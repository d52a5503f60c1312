import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'
import { makeOwnerOnlyFile } from '../../base/store/files.ts'

// Given as text, so that it runs the same from source, from a bundle and from the app's archive.
const COPY = `
const { driver, from, to, check } = process.getBuiltinModule('node:worker_threads').workerData
const Database = process.getBuiltinModule('node:module').createRequire(driver)(driver)
let db
try {
  db = new Database(from, { readonly: true, fileMustExist: true })
  const problem = check ? db.pragma('integrity_check(1)', { simple: true }) : 'ok'
  if (problem !== 'ok') throw new Error(problem)
  db.prepare('VACUUM INTO ?').run(to)
} catch (error) {
  throw new Error(error.message)
} finally {
  db?.close()
}`

/**
 * Copies a database as of one moment into a new, owner-only file. It runs on its own thread and
 * connection, so Calls keep flowing; and it copies rows, so deleted payloads do not come along.
 */
export async function snapshot(from: string, to: string, { check = false } = {}): Promise<void> {
  const driver = createRequire(import.meta.url).resolve('better-sqlite3')
  rmSync(to, { force: true })
  makeOwnerOnlyFile(to)
  try {
    await once(new Worker(COPY, { eval: true, workerData: { driver, from, to, check } }), 'exit')
  } catch (error) {
    rmSync(to, { force: true })
    throw error
  }
}
