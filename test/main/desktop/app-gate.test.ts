import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { openGate } from '../../../src/main/desktop/app-gate.ts'

/** What comes back when "hello" is sent to that place through the gate. */
async function through(gate: number, host: string, port: number) {
  const socket = connect(gate, '127.0.0.1')
  const replies = socket[Symbol.asyncIterator]()
  const place = Buffer.of(5, 1, 0, 3, host.length, ...Buffer.from(host), port >> 8, port & 255)
  let reply
  for (const message of [Buffer.of(5, 1, 0), place, 'hello']) {
    socket.write(message)
    reply = await replies.next()
    if (reply.done) break
  }
  socket.destroy()
  return reply.done ? 'refused' : String(reply.value)
}

async function echoPort() {
  const server = createServer((socket) => socket.on('error', () => {}).pipe(socket))
  onTestFinished(() => void server.close())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return server.address().port
}

test('the gate passes bytes untouched to what a shown App declared, and to nothing else', async () => {
  const [port, other] = [await echoPort(), await echoPort()]
  const domains = {
    connectDomains: [`wss://127.0.0.1:${port}`],
    resourceDomains: [`https://*.ours.localhost:${port}/lib/`],
    frameDomains: [],
    baseUriDomains: [`http://127.0.0.1:${other}`],
  }
  const shown = [{ domains, allow_private_network: false }]
  const gate = await openGate(() => shown)

  expect(await through(gate, '127.0.0.1', port)).toBe('hello')
  expect(await through(gate, 'cdn.ours.localhost', port)).toBe('hello')
  expect(await through(gate, '127.0.0.1', other)).toBe('refused')
  expect(await through(gate, 'notours.localhost', port)).toBe('refused')
  expect(await through(gate, 'localhost/.ours.localhost', port)).toBe('refused')
  shown.pop()
  expect(await through(gate, '127.0.0.1', port)).toBe('refused')
})
