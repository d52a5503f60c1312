/**
 * The floor: a bare proxy that records each Call to SQLite before and after, with no auth, routing
 * or checks. `node floor.ts PORT UPSTREAM_ORIGIN`.
 */
import { createServer } from 'node:http'
import Database from 'better-sqlite3'
import { Pool } from 'undici'

const [port, origin = ''] = process.argv.slice(2)
const pool = new Pool(origin)
const db = new Database('floor.db')
db.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
  CREATE TABLE calls (id INTEGER PRIMARY KEY, request TEXT, response TEXT)`)
const open = db.prepare('INSERT INTO calls VALUES (?, ?, NULL)')
const close = db.prepare('UPDATE calls SET response = ? WHERE id = ?')

let lastId = 0
let batch: { write: () => unknown; next: () => void }[] = []
const commit = db.transaction((steps: typeof batch) => steps.forEach(({ write }) => write()))

function record(write: () => unknown, next: () => void): void {
  if (batch.push({ write, next }) > 1) return
  setImmediate(() => {
    const steps = batch
    batch = []
    commit(steps)
    for (const step of steps) step.next()
  })
}

function forward(body: string, done: (status: number, text: string) => void): void {
  const chunks: Buffer[] = []
  let status = 502
  pool.dispatch(
    { method: 'POST', path: '/mcp', headers: ['content-type', 'application/json'], body },
    {
      onRequestStart() {},
      onResponseStart: (_controller, code) => void (status = code),
      onResponseData: (_controller, chunk) => void chunks.push(chunk),
      onResponseEnd: () => done(status, Buffer.concat(chunks).toString()),
      onResponseError: () => done(502, ''),
    },
  )
}

createServer({ keepAliveTimeout: 600_000 }, (req, res) => {
  const chunks: Buffer[] = []
  req.on('data', (chunk: Buffer) => chunks.push(chunk))
  req.on('end', () => {
    const id = ++lastId
    const body = Buffer.concat(chunks).toString()
    const reply = (status: number, text: string): void =>
      record(
        () => close.run(text, id),
        () => {
          res.statusCode = status
          res.setHeader('content-type', 'application/json').end(text)
        },
      )
    record(
      () => open.run(id, body),
      () => forward(body, reply),
    )
  })
}).listen(Number(port), '127.0.0.1')
