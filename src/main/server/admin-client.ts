import { request, type IncomingMessage, type RequestOptions } from 'node:http'
import type { EngineEvent } from '../../shared/contract/events.ts'
import type { Invoke, OperationAnswer } from '../../shared/contract/index.ts'
import { messageOf, ToolwatchError } from '../../shared/errors.ts'
import type { EngineRecord, StartedBy } from './engine-record.ts'

/** An engine in another process, reached through `/admin`. */
export interface RunningEngine {
  url: string
  pid: number
  startedBy: StartedBy
  invoke: Invoke
  /** Resolves once events flow, with the function that ends them. `onEnd` runs however they end. */
  watch(listener: (event: EngineEvent) => void, onEnd?: () => void): Promise<() => void>
  /** A one-time link to the browser dashboard. */
  dashboardLink(): Promise<string>
  /** Asks a headless engine to finish its running Calls and exit. */
  askToStop(): Promise<void>
  /** The same, once no client session is live. It resolves only then. */
  askToStopWhenUnused(withdrawn: AbortSignal): Promise<void>
}

export function send(
  url: string,
  options: RequestOptions,
  body?: string,
): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    // Its own agent: the shared one may be set to use a proxy.
    request(url, { ...options, agent: false }, resolve)
      .on('error', reject)
      .end(body)
  })
}

async function readReply(response: IncomingMessage): Promise<OperationAnswer> {
  const chunks = (await response.toArray()) as Buffer[]
  return JSON.parse(Buffer.concat(chunks).toString()) as OperationAnswer
}

export function adminClient(record: EngineRecord): RunningEngine {
  const { url, pid } = record
  const headers = { authorization: `Bearer ${record.token}`, 'content-type': 'application/json' }

  async function post<Result>(path: string, input: unknown, signal?: AbortSignal): Promise<Result> {
    const reply = await send(
      `${url}/admin/${path}`,
      { method: 'POST', headers, signal },
      JSON.stringify(input),
    )
      .then(readReply)
      .catch((error: unknown) => {
        const message = `The engine at ${url} stopped before it answered (${messageOf(error)}). Check what was done before you try again.`
        throw new ToolwatchError('unavailable', message, { cause: error })
      })
    if ('error' in reply) throw new ToolwatchError(reply.error.code, reply.error.message)
    return reply.result as Result
  }

  return {
    url,
    pid,
    startedBy: record.started_by,
    invoke: (name, input) => post(`invoke/${name}`, input),
    dashboardLink: () => post('link', {}),
    askToStop: () => post('hand-over', {}),
    askToStopWhenUnused: (withdrawn) => post('hand-over', { when: 'unused' }, withdrawn),
    async watch(listener, onEnd) {
      const { createParser } = await import('eventsource-parser')
      const parser = createParser({
        onEvent: ({ data }) => listener(JSON.parse(data) as EngineEvent),
      })
      const stream = await send(`${url}/admin/events`, { headers })
      if (stream.statusCode !== 200) {
        stream.destroy()
        throw new ToolwatchError('unavailable', `The engine at ${url} has stopped.`)
      }
      if (onEnd) stream.once('close', onEnd)
      stream.setEncoding('utf8').on('data', (text: string) => parser.feed(text))
      return () => stream.destroy()
    },
  }
}
