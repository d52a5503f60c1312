import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { createServer as createTlsServer } from 'node:tls'
import { onTestFinished } from 'vitest'
import { scratchFolder } from './engine.ts'
import { addServer } from './gateway.ts'
import { selfSignedCertificate } from './mcp-server/certificate.ts'
import { testRuntime } from './runtime.ts'

/** A team's engine in this process, with the Sources "Shop" and "Team Files" and the Agent "Ada". */
export async function teamEngine() {
  const runtime = await testRuntime({ team: { listen: '127.0.0.1:0' } })
  const shop = await addServer(runtime, 'Shop')
  await addServer(runtime, 'Team Files')
  const { token } = await runtime.invoke('agents.add', {
    name: 'Ada',
    sources: ['Shop', 'Team Files'],
  })
  const { listen_url: url, fingerprint } = await runtime.invoke('team.status')
  const invite = async (agent = 'Ada') => (await runtime.invoke('agents.invite', { agent })).invite
  return { runtime, shop, url, fingerprint, token, invite }
}

async function listening(server, sockets) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  return `https://127.0.0.1:${server.address().port}`
}

/** A TLS server with a certificate of its own. It keeps what it is sent, and answers with `reply`. */
export async function stranger(reply = '') {
  const { tls } = selfSignedCertificate(scratchFolder())
  const seen = { text: '', closed: 0 }
  const sockets = []
  const server = createTlsServer(tls, (socket) => {
    socket.on('error', () => {})
    socket.on('data', (chunk) => {
      seen.text += chunk
      socket.end(reply)
    })
  }).on('connection', (socket) => sockets.push(socket.on('close', () => seen.closed++)))
  return { url: await listening(server, sockets), seen, certificate: tls.cert }
}

/** Passes bytes on to `url`. `cut` makes the open connections fall silent, and closes none of them. */
export async function network(url) {
  const sockets = []
  let target = url
  const server = createServer((near) => {
    if (!target) return near.destroy()
    const far = connect(Number(new URL(target).port), '127.0.0.1')
    for (const socket of [near, far]) sockets.push(socket.on('error', () => {}))
    near.pipe(far).pipe(near)
  })
  return {
    url: await listening(server, sockets),
    cut() {
      target = undefined
      for (const socket of sockets) socket.unpipe().resume()
    },
    /** Ends the open connections. Later ones go to `next` or, without one, end at once. */
    leadTo(next?) {
      target = next
      for (const socket of sockets) socket.destroy()
    },
  }
}
