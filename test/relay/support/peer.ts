import { once } from 'node:events'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { InMemoryTaskStore } from '@modelcontextprotocol/server/ext/tasks'
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio'
import { legacySessions, modernRequests, serveEras } from '../../support/sdk-http.ts'
import { legacyServer } from './legacy-server.ts'
import { modernServer } from './modern-server.ts'

async function overHttp(peer, era) {
  const legacy = era === 'modern' ? undefined : legacySessions(() => legacyServer(peer))
  const modern = era === 'legacy' ? undefined : modernRequests(() => modernServer(peer))
  if (modern) {
    peer.listeners.add({
      listChanged: (kind) => modern.notify[`${kind}Changed`](),
      updated: (uri) => modern.notify.resourceUpdated(uri),
    })
  }
  const { url, close } = await serveEras({ legacy, modern })
  return { target: { type: 'http', url }, close }
}

/** On stdio the SDK passes a server's notifications to the subscriptions that want them. */
function listeningServer(peer) {
  const { server } = modernServer(peer)
  const listener = {
    listChanged: (kind) => server.notification({ method: `notifications/${kind}/list_changed` }),
    updated: (uri) => server.sendResourceUpdated({ uri }),
  }
  peer.listeners.add(listener)
  server.onclose = () => peer.listeners.delete(listener)
  return server
}

async function overStdio(peer, era) {
  const sockets = []
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.push(socket.on('error', () => socket.destroy()))
    const transport = new StdioServerTransport(socket, socket)
    if (era === 'legacy') void legacyServer(peer).connect(transport)
    else {
      const legacy = era === 'both' ? 'serve' : 'reject'
      serveStdio(
        (opening) => (opening.era === 'modern' ? listeningServer(peer) : legacyServer(peer)),
        {
          transport,
          legacy,
        },
      )
    }
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  const args = [join(import.meta.dirname, 'pipe.js'), String(listener.address().port)]
  return {
    target: { type: 'stdio', command: process.execPath, args },
    close() {
      listener.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}

/** A test server of the era `legacy`, `modern` or `both`, reached over `http` or `stdio`. */
export async function startPeer(name, era, transport) {
  const peer = {
    name,
    info: { name: `server-${name}`, version: '1.2.3' },
    instructions: `Use ${name} with care.`,
    uri: (path) => `relay://${name}/${path}`,

    /** What Calls and reads have done: `started`, `finished`, `cancelled`. */
    events: [],
    /** The ids that the server gave its MCP tasks. */
    taskIds: [],
    /** Whether an MCP task has nothing left to do but wait to be cancelled. */
    isWaiting: false,
    /** The legacy session that got the last Call. */
    caller: undefined,
    /** The answer to the last `askForRoots`. */
    roots: undefined,

    /** Rounds of questions that the prompt and the resource `guarded` ask first. */
    guard: [],
    isSignedIn: false,
    /** Whether a new legacy session asks for roots as soon as its handshake is done. */
    asksAtStart: false,
    added: { tools: [], prompts: [], resources: [] },

    taskStore: new InMemoryTaskStore(),
    listeners: new Set(),

    askForRoots(session = peer.caller) {
      peer.roots = session.listRoots().catch((error) => error.message)
    },
    async add(kind, added) {
      peer.added[kind].push(added)
      for (const listener of peer.listeners) await listener.listChanged(kind)
    },
    async update(path) {
      for (const listener of peer.listeners) await listener.updated(peer.uri(path))
    },
  }
  const { target, close } = await (transport === 'http' ? overHttp : overStdio)(peer, era)
  return Object.assign(peer, {
    target,
    async close() {
      await close()
      peer.taskStore.close()
    },
  })
}
