import { messageOf } from '../shared/errors.ts'
import { linkToEngine, type EngineSettings } from './link.ts'
import type { Tools } from './protocol.ts'
import { serveTools } from './server.ts'

/** A host from `start` until it is stopped, or the engine refuses it. */
export interface ToolRun {
  published: Promise<void>
  ended: AbortSignal
  /** Publishes the Tools again; several changes in one turn make one Check. */
  toolsChanged(): void
  stop(): Promise<void>
}

export function startRun(tools: Tools, settings: EngineSettings): ToolRun {
  const stopping = new AbortController()
  const { signal } = stopping
  const link = linkToEngine(settings, signal)
  const serving = serveTools(tools)
  const report = (error: unknown): void =>
    settings.onError(new Error(messageOf(error), { cause: error }))
  let stopped: Promise<void> | undefined
  let changeQueued = false

  function stop(): Promise<void> {
    // The registration goes last, because the answers of running Calls depend on it.
    return (stopped ??= serving.then((server) => server.close()).finally(() => stopping.abort()))
  }

  const published = new Promise<void>((resolve, reject) => {
    let fail = reject
    const onPublished = (): void => {
      fail = report
      resolve()
    }
    serving
      .then(({ port, secret }) => link.hold({ port, secret }, onPublished))
      .catch(async (error: unknown) => {
        if (stopped) return reject(new Error('The Tool Host was stopped before it had started.'))
        await stop().catch(() => {})
        fail(error)
      })
  })

  function publishChange(): Promise<void> {
    changeQueued = false
    return link.publish().catch(report)
  }

  function toolsChanged(): void {
    if (changeQueued) return
    changeQueued = true
    // A failure to start is reported by `start`.
    published.then(publishChange, () => {})
  }

  return { published, ended: signal, toolsChanged, stop }
}
