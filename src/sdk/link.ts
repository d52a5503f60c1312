import type { IncomingMessage } from 'node:http'
import { json } from 'node:stream/consumers'
import { finished } from 'node:stream/promises'
import { setTimeout } from 'node:timers/promises'
import { messageOf, ToolwatchError, type ErrorBody, type ErrorCode } from '../shared/errors.ts'
import { SECOND } from '../shared/time.ts'
import { http } from './http.ts'

const FIRST_RETRY_MS = 50
const LONGEST_RETRY_MS = SECOND
/** A host that has just ended may still hold the registration for a moment. */
const TRIES_WHILE_TAKEN = 3
/** Answers that another try would not change. */
const REFUSALS: readonly ErrorCode[] = ['unauthorized', 'invalid_input']

interface Registration {
  port: number
  secret: string
}

export interface EngineSettings {
  url: URL
  token: string
  onError: (error: Error) => void
}

interface Link {
  /** Has the engine read the catalog again. */
  publish(): Promise<void>
  /** Registers and publishes, again after each loss. Ends only by the signal or a refusal. */
  hold(registration: Registration, onPublished: () => void): Promise<never>
}

interface Answer {
  error?: ErrorBody
  warnings?: string[]
}

function codeOf(error: unknown): ErrorCode {
  return error instanceof ToolwatchError ? error.code : 'unavailable'
}

export function linkToEngine({ url, token, onError }: EngineSettings, signal: AbortSignal): Link {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' }

  async function post(path: string, body: object): Promise<IncomingMessage> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      http
        .request(new URL(path, url), { method: 'POST', headers, signal, agent: false }, resolve)
        .on('error', reject)
        .end(JSON.stringify(body))
    })
    if (response.statusCode === 200) return response
    const { error } = (await json(response).catch(() => ({}))) as Answer
    if (error?.message) throw new ToolwatchError(error.code, error.message)
    throw new Error(`HTTP ${response.statusCode}`)
  }

  async function publish(): Promise<void> {
    const { warnings = [] } = (await json(await post('/host/publish', {}))) as Answer
    for (const warning of warnings) onError(new Error(warning))
  }

  /** Resolves when a registration that was made and published is lost. */
  async function stayRegistered(
    registration: Registration,
    onPublished: () => void,
  ): Promise<void> {
    const stream = await post('/host/register', registration)
    const lost = finished(stream.resume()).catch(() => {})
    try {
      await publish()
      onPublished()
      await lost
    } finally {
      stream.destroy()
    }
  }

  async function hold(registration: Registration, onPublished: () => void): Promise<never> {
    let failures = 0
    let timesTaken = 0
    for (;;) {
      try {
        await stayRegistered(registration, onPublished)
        failures = timesTaken = 0
      } catch (error) {
        const code = codeOf(error)
        if (code === 'name_taken') timesTaken++
        if (signal.aborted || REFUSALS.includes(code) || timesTaken > TRIES_WHILE_TAKEN) throw error
        if (failures++ === 0 && timesTaken === 0) {
          onError(new Error(`Waiting for Toolwatch at ${url.origin} (${messageOf(error)}).`))
        }
      }
      const wait = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS)
      await setTimeout(wait, undefined, { signal })
    }
  }

  return { publish, hold }
}
