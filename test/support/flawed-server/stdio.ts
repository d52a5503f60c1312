import { existsSync, writeFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { replyTo, type Setup } from './answers.ts'

const setup: Setup = JSON.parse(process.argv[2] ?? '')
const { flaw } = setup
/** A file in which a process leaves word for the test, or for the next process. */
const mark = process.env.MARK ?? ''

/** Tells a test on the fake clock that lint is waiting for nothing. */
const stall = () => console.error('stalling')

if (flaw === 'stdout-noise') console.log(`Started with ${process.env.API_TOKEN}\n{"level":30}`)

let unread: object | undefined

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line)
  const { id, method } = message
  if (flaw === 'mute') {
    if (method === 'initialize') console.error('Waiting for a licence')
    stall()
    continue
  }
  // Only a first process starts slowly: it answers nothing until it is greeted a second time.
  if (flaw === 'slow-start' && !existsSync(mark)) {
    writeFileSync(mark, '')
    unread = message
    stall()
    continue
  }
  if (unread) console.log(JSON.stringify(replyTo(unread, setup)))
  unread = undefined
  const isUnknown = method?.startsWith('toolwatch/')
  const isDeaf = flaw === 'deaf' && id !== undefined && !/discover|initialize/.test(method)
  if (isUnknown && flaw === 'ignores-unknown' && mark) writeFileSync(mark, String(process.pid))
  if (isUnknown && flaw === 'crashes') process.exit(7)
  if (isDeaf || (isUnknown && flaw === 'ignores-unknown')) stall()
  else {
    const reply = replyTo(message, setup)
    if (reply) console.log(JSON.stringify(reply))
  }
}

if (flaw === 'exit') {
  setInterval(() => {}, 1000)
  stall()
}
