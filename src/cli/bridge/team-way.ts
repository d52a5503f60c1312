import { ANSWER_MS, connectPinned, type Pin } from '../../main/engine/setup/join/pinned.ts'
import { ToolwatchError } from '../../shared/errors.ts'
import { readFingerprint } from '../../shared/team/fingerprint.ts'
import { SECOND } from '../../shared/time.ts'
import { askToUpgrade } from './dial.ts'
import { refusedWith, unreachable } from './failures.ts'
import type { Attempt, Way } from './way.ts'

/** For this long after a connection has ended, requests wait for the engine to come back. */
const RESTART_MS = 10 * SECOND

const UNKNOWN_NAME = 'does not go by that name. Use the address in the invite.'

/** As on the command line. */
export interface TeamFlags {
  url: string
  fingerprint: string
}

/** The origin that `join` gave, or the gateway's address below it. */
function readPin({ url: text, fingerprint }: TeamFlags): Pin {
  const url = URL.parse(text)
  if (url?.protocol === 'https:' && /^\/(?:mcp\/?)?$/.test(url.href.slice(url.origin.length))) {
    return { url: url.origin, fingerprint: readFingerprint(fingerprint) }
  }
  throw new ToolwatchError(
    'invalid_input',
    '--url needs the address that `toolwatch join` gave, in the form https://HOST:PORT. Name one Source with --source.',
  )
}

/** To a team's engine on another machine. It gets nothing of this one but the client's messages. */
export function teamWay(flags: TeamFlags, token: string, source: string | undefined): Way {
  const pin = readPin(flags)
  let expectedUntil = 0

  async function dial(key: string): Promise<Attempt> {
    const socket = await connectPinned(pin)
    const timer = setTimeout(() => socket.destroy(), ANSWER_MS)
    const dialled = await askToUpgrade(socket, new URL(pin.url).host, token, source)
    clearTimeout(timer)
    if (dialled.kind === 'open') return { ...dialled, hello: { key, pulse: true } }
    socket.destroy()
    if (dialled.kind === 'refused') return dialled
    throw new ToolwatchError('unavailable', `The team’s Toolwatch at ${pin.url} gave no answer.`)
  }

  return {
    pollMs: SECOND / 2,
    idlePollMs: 10 * SECOND,
    noteEngine() {
      expectedUntil = Date.now() + RESTART_MS
    },
    refusal: (status) =>
      status === 401
        ? `The team’s Toolwatch at ${pin.url} refused this client’s token, which was rotated or removed. Ask its admin for a new invite, and run \`toolwatch join\` with it.`
        : `${refusedWith(status)} The one at ${pin.url} ${status === 403 ? UNKNOWN_NAME : 'may be of another version.'}`,
    attempt: (key) =>
      dial(key).catch((error: unknown) => {
        const isAway = error instanceof ToolwatchError && error.code === 'unavailable'
        if (!isAway || Date.now() >= expectedUntil) throw error
        return { kind: 'later', sentence: unreachable(error.message) }
      }),
  }
}
