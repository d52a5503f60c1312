import { isJsonObject, objectOf, parseObject } from '../../../../../mcp/json.ts'
import { isImplementation, META_KEY } from '../../../../../mcp/meta.ts'
import type { Target } from '../../../../../shared/contract/target.ts'
import { SECOND } from '../../../../../shared/time.ts'
import { formatDuration } from '../../../../../shared/words/durations.ts'
import { type Breach, error, type Greeted, type Seen, warning } from './rule.ts'

const EXIT_MS = 2 * SECOND
const SEE_LOG = 'Check that this is an MCP server, and look at its own log.'

/** Whether the server turned lint away, and was right to. */
function lacksCredential({ fault, target }: Seen): boolean {
  return fault?.status === 401 && hasNoCredential(target)
}

export function hasNoCredential(target: Target | undefined): boolean {
  if (target?.type !== 'http' || target.auth.mode !== 'none') return false
  return Object.keys(target.headers).length === 0 && !new URL(target.url).username
}

export function* handshake(seen: Seen): Iterable<Breach> {
  const { fault, prober } = seen
  if (fault && !lacksCredential(seen)) {
    const { next_step: step } = fault.failure
    yield error('handshake', ['handshake'], {
      message: fault.message,
      // Lint's own messages are not in Traffic.
      fix: step.includes('Traffic') ? SEE_LOG : step,
    })
  }
  if (!prober) return
  const {
    capabilities,
    serverInfo,
    _meta,
    instructions = '',
  } = parseObject(prober.greeting.json) ?? {}
  if (!isJsonObject(capabilities)) {
    yield error('handshake', ['handshake', 'capabilities'], {
      message: 'The server’s handshake has no "capabilities" object.',
      fix: 'Declare what the server offers, such as "capabilities": {"tools": {}}.',
    })
  }
  if (typeof instructions !== 'string') {
    yield error('handshake', ['handshake', 'instructions'], {
      message: 'The server’s instructions are not a string.',
      fix: 'Give them as text, or leave "instructions" out.',
    })
  }
  const isModern = prober.era === 'modern'
  if (isImplementation(isModern ? objectOf(_meta)[META_KEY.serverInfo] : serverInfo)) return
  const path = isModern ? ['_meta', META_KEY.serverInfo] : ['serverInfo']
  yield (isModern ? warning : error)('handshake', ['handshake', ...path], {
    message: 'The server does not give its name and version.',
    fix: `Put {"name": …, "version": …}, both strings, under "${path.join('" and then "')}".`,
  })
}

export function* oldTransport({ prober }: Greeted): Iterable<Breach> {
  if (prober.channel.transport.kind !== 'sse') return
  yield warning('oldTransport', ['http'], {
    message: 'The server speaks the HTTP+SSE transport, which is deprecated.',
    fix: 'Serve Streamable HTTP. The old endpoints can stay beside it.',
  })
}

export async function* exit({ prober, patience }: Greeted): AsyncIterable<Breach> {
  const { gone, transport } = prober.channel
  const ending = gone ? undefined : transport.endInput?.().then(() => true)
  if (!ending || (await patience.wait(EXIT_MS, ending))) return
  yield warning('shutdown', ['process'], {
    message: `The process was still running ${formatDuration(EXIT_MS)} after its input was closed.`,
    fix: 'Exit when stdin ends, and stop any timers and listeners. A client that crashes leaves such a process behind.',
  })
}

export function* incomplete(seen: Seen): Iterable<Breach> {
  if (lacksCredential(seen)) {
    yield warning('handshake', ['handshake'], {
      message: 'The server asks for a credential, so only its OAuth metadata was linted.',
      fix: 'Give one (--bearer-env VAR), or sign in to a saved Connection and lint that (--source).',
    })
  }
  if (!seen.prober) return
  const { lost, doubts } = seen.patience
  // An error, or CI would pass a server that dies before it can break a rule.
  if (lost !== undefined) {
    yield error('messages', ['replies'], {
      message: `The server went away before every rule was checked. ${lost}`,
      fix: 'Keep it running whatever a request holds. Its own log may say why it stopped.',
    })
  } else if (doubts.size > 0) {
    yield warning('messages', ['replies'], {
      message: `Some rules could not be checked. ${[...doubts].join(' ')}`,
      fix: 'Remove that cause and lint again. For a slow server, allow more time (--timeout).',
    })
  }
}
