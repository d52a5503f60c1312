import { once } from 'node:events'

const text = (words) => ({ type: 'text', text: words })
const said = (value) => ({ content: [text(JSON.stringify(value))] })
const rpcError = (code, message, data) => Object.assign(new Error(message), { code, data })
const described = (name) => ({ name, description: `It is called ${name}.` })

export const LEVELS = ['debug', 'info', 'warning', 'error']
export const SIGN_IN = {
  mode: 'url',
  message: 'Sign in first.',
  url: 'https://example.com/sign-in?state=a%20b',
  elicitationId: 'sign-in-1',
}

/** The work of an MCP task. `task` has `ask(questions)` and `signal`. */
async function work(peer, { questions = [], ending }, task) {
  const answers = questions.length > 0 ? await task.ask(questions) : []
  if (ending === 'never') {
    peer.isWaiting = true
    if (!task.signal.aborted) await once(task.signal, 'abort')
    peer.events.push('cancelled')
    return undefined
  }
  peer.events.push('finished')
  return { ...said(answers), ...(ending === 'error' && { isError: true }) }
}

/** `finish` gets the answers to every round of questions, in order. */
const asking = (peer, turn, rounds, finish) =>
  turn.ask(rounds, (answers) => {
    peer.events.push('finished')
    return finish(answers)
  })

const TOOLS = {
  ask: (peer, turn, { rounds = [] }) => asking(peer, turn, rounds, said),
  job: (peer, turn, values) => turn.task((task) => work(peer, values, task)),
  whoami: (_peer, turn) => said(turn.client),
  /** Gives the roots that the server last asked for outside any Call. */
  roots: async (peer) => said(await peer.roots),
  async log(_peer, turn) {
    for (const level of LEVELS) await turn.log({ level, logger: 'relay', data: { at: level } })
    return said('logged')
  },
  async wait(peer, turn) {
    await turn.progress({ progress: 1, total: 2, message: 'Halfway' })
    if (!turn.signal.aborted) await once(turn.signal, 'abort')
    peer.events.push('cancelled')
    return said('too late')
  },
  refuse() {
    throw rpcError(-31000, 'Over quota', { retryAfter: 'midnight' })
  },
  guarded(peer) {
    if (!peer.isSignedIn) throw rpcError(-32042, 'Sign in first', { elicitations: [SIGN_IN] })
    peer.events.push('finished')
    return said('signed in')
  },
}

function readResource(peer, uri, turn) {
  const contents = (value) => ({ contents: [{ uri, text: JSON.stringify(value) }] })
  if (uri === peer.uri('guarded')) return asking(peer, turn, peer.guard, contents)
  if (uri !== peer.uri('notes/missing')) return contents(uri)
  throw rpcError(turn.client.era === 'legacy' ? -32002 : -32602, 'No such note', { uri })
}

/**
 * What the test server does, in a form that knows no era: a handler for each method. `turn` is one
 * request as the era's adapter presents it. `peer.events` notes each start of a Call or a read.
 */
export function handlersOf(peer) {
  const noted = (handler) => (params, turn) => {
    if (turn.isFirst) peer.events.push('started')
    return handler(params, turn)
  }
  return {
    'tools/list': (_, { client }) => ({
      tools: [...Object.keys(TOOLS), ...peer.added.tools].map((name) => ({
        ...described(name),
        inputSchema: { type: 'object' },
        ...(name === 'job' &&
          client.era === 'legacy' && { execution: { taskSupport: 'required' } }),
      })),
    }),
    'tools/call': noted(({ name, arguments: values = {} }, turn) =>
      (TOOLS[name] ?? TOOLS.ask)(peer, turn, values),
    ),
    'prompts/list': () => ({
      prompts: ['trip', ...peer.added.prompts].map((name) => ({
        ...described(name),
        arguments: [{ name: 'city', required: true }],
      })),
    }),
    'prompts/get': noted(({ name, arguments: values }, turn) =>
      asking(peer, turn, peer.guard, (answers) => ({
        messages: [{ role: 'user', content: text(JSON.stringify({ name, values, answers })) }],
      })),
    ),
    'resources/list': () => ({
      resources: ['first', 'second', 'guarded', ...peer.added.resources].map((name) => ({
        name,
        uri: peer.uri(name),
      })),
    }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ name: 'note', uriTemplate: peer.uri('notes/{id}') }],
    }),
    'resources/read': noted(({ uri }, turn) => readResource(peer, uri, turn)),
    'completion/complete': ({ ref, argument, context }) => ({
      completion: {
        values: [peer.name, ref.name ?? ref.uri, argument.value, JSON.stringify(context)],
        total: 40,
        hasMore: true,
      },
    }),
  }
}

export const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
}
