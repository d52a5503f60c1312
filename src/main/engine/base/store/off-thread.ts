import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Worker } from 'node:worker_threads'
import { makeOwnerOnlyFile } from './files.ts'

// Given as text, so that it runs the same from source, from a bundle and from the app's archive.
const JOB = `
const { driver, from, to, check, sql } = process.getBuiltinModule('node:worker_threads').workerData
const Database = process.getBuiltinModule('node:module').createRequire(driver)(driver)
let db
try {
  db = new Database(from, { readonly: !sql, fileMustExist: true })
  const problem = check ? db.pragma(check + '(1)', { simple: true }) : 'ok'
  if (problem !== 'ok') throw { message: problem, code: 'SQLITE_CORRUPT' }
  if (to) db.prepare('VACUUM INTO ?').run(to)
  if (sql) db.exec(sql)
} catch (error) {
  // The driver's own errors do not cross threads whole.
  const { message, code } = error
  throw Object.assign(new Error(message.replaceAll('\\n', ' ')), { code })
} finally {
  db?.close()
}`

interface Job {
  from: string
  to?: string
  check?: 'quick_check' | 'integrity_check'
  sql?: string
}

/** Runs on its own thread and connection, so that Calls keep flowing. */
async function runJob(job: Job): Promise<void> {
  const driver = createRequire(import.meta.url).resolve('better-sqlite3')
  await once(new Worker(JOB, { eval: true, workerData: { driver, ...job } }), 'exit')
}

/** Reads every page of a database, and rejects with SQLite's error if one is damaged. */
export function checkPages(file: string): Promise<void> {
  return runJob({ from: file, check: 'quick_check' })
}

/** Runs statements that write for a long time, on a database that nothing else has open. */
export function execute(file: string, sql: string): Promise<void> {
  return runJob({ from: file, sql })
}

/**
 * Copies a database as of one moment into a new, owner-only file. It copies rows, so nothing that
 * was removed comes along.
 */
export async function snapshot(from: string, to: string, { check = false } = {}): Promise<void> {
  rmSync(to, { force: true })
  makeOwnerOnlyFile(to)
  try {
    await runJob({ from, to, ...(check && { check: 'integrity_check' }) })
  } catch (error) {
    rmSync(to, { force: true })
    throw error
  }
}
