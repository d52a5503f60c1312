import { connectClient } from './clients.ts'
import { startPeer } from './peer.ts'

/** The Source beside the one under test at the combined endpoint. It has the same names. */
export const NEIGHBOUR = 'neighbour'

let sources = 0

/**
 * A server of its own and a way to it: `endpoint` is `source`, `combined`, or `none` for a client
 * that reaches the server directly, which shows that a test asks only what the SDKs do themselves.
 */
export async function openRoute(engine, way) {
  const { clientEra, serverEra, clientSide, serverSide, endpoint } = way
  const source = `server${++sources}`
  const peer = await startPeer(source, serverEra, serverSide)
  if (endpoint !== 'none') await engine.addSource(source, peer.target)
  const clients = []
  let agents = 0
  let earlier = new Set()

  /** Each client is an Agent of its own, since a 2026-07-28 client over HTTP has no other session. */
  async function addressForClient() {
    if (endpoint === 'none') return peer.target
    const { token } = await engine.invoke('agents.add', {
      name: `${source}-agent${++agents}`,
      sources: endpoint === 'combined' ? [NEIGHBOUR, source] : [source],
    })
    return engine.endpoint(token, endpoint === 'source' ? source : undefined)[clientSide]
  }

  async function connect(options) {
    const client = await connectClient(clientEra, await addressForClient(), options)
    clients.push(client)
    return client
  }

  const recorded = async () =>
    endpoint === 'none' ? [] : (await engine.invoke('calls.list', { source, limit: 1000 })).calls

  let plain
  return {
    ...way,
    peer,
    connect,
    /** A client that has every capability. */
    client: await connect({ followsTasks: true, mode: way.mode }),
    /** A client that can fill in a form, and nothing else. */
    plainClient: () => (plain ??= connect({ capabilities: { elicitation: { form: {} } } })),
    /** What the client calls one of the server's Tools or prompts. */
    named: (name) => (endpoint === 'combined' ? `mcp_${source}_${name}` : name),
    /** What was recorded since `reset`, oldest first. */
    records: async () => (await recorded()).filter(({ id }) => !earlier.has(id)).toReversed(),
    detail: (id) => engine.invoke('calls.get', { id }),
    async reset() {
      earlier = new Set((await recorded()).map(({ id }) => id))
      Object.assign(peer, {
        events: [],
        isWaiting: false,
        guard: [],
        isSignedIn: false,
        asksAtStart: false,
      })
      for (const client of clients) client.reset()
    },
    async close() {
      await Promise.all(clients.map(({ sdk }) => sdk.close()))
      if (endpoint !== 'none') await engine.invoke('sources.remove', { source })
      await peer.close()
    },
  }
}
