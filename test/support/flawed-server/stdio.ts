import { createInterface } from 'node:readline'
import { replyTo, type Setup } from './answers.ts'

const setup: Setup = JSON.parse(process.argv[2] ?? '')
const { flaw } = setup

/** Tells a test on the fake clock that lint is waiting for nothing. */
const stall = () => console.error('stalling')

if (flaw === 'stdout-noise') console.log(`Started with ${process.env.API_TOKEN}\n{"level":30}`)

for await (const line of createInterface({ input: process.stdin })) {
  const message = JSON.parse(line)
  const { id, method } = message
  const isUnknown = method?.startsWith('toolwatch/')
  const isDeaf = flaw === 'deaf' && id !== undefined && !/discover|initialize/.test(method)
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
