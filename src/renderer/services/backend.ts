import { type EngineEvent, TOPICS } from '../../shared/contract/events.ts'
import type { OperationAnswer, Subscribe } from '../../shared/contract/index.ts'
import { SECOND } from '../../shared/time.ts'

/** The way to the engine: IPC in the window, `/admin` in a browser. */
export interface Backend {
  invoke: (name: string, input: unknown) => Promise<OperationAnswer>
  subscribe: Subscribe
  /** Whether the `desktop.*` operations exist. */
  desktop: boolean
}

declare global {
  interface Window {
    toolwatch?: { invoke: (name: string, input: unknown) => Promise<string>; subscribe: Subscribe }
  }
}

const TOKEN_KEY = 'toolwatch.token'

/** Undefined in a browser whose link is missing, used or expired. */
export async function connectBackend(): Promise<Backend | undefined> {
  if (window.toolwatch) {
    const { invoke, subscribe } = window.toolwatch
    return {
      desktop: true,
      subscribe,
      invoke: async (name, input) => JSON.parse(await invoke(name, input)),
    }
  }
  // Opening a new link in the same tab changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => {
    if (linkCode() !== null) location.reload()
  })
  await redeemLink()
  const token = sessionStorage.getItem(TOKEN_KEY)
  return token === null ? undefined : browserBackend(token)
}

function linkCode(): string | null {
  return new URLSearchParams(location.hash.slice(1)).get('code')
}

async function redeemLink(): Promise<void> {
  const code = linkCode()
  if (code === null) return
  history.replaceState(null, '', location.pathname)
  const response = await fetch('/admin/session', posting({ code })).catch(() => undefined)
  if (!response?.ok) return
  const { token }: { token: string } = await response.json()
  sessionStorage.setItem(TOKEN_KEY, token)
}

function posting(body: unknown): RequestInit {
  return {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  }
}

async function admin(token: string, path: string, init?: RequestInit): Promise<Response> {
  const request = new Request(`/admin/${path}`, init)
  request.headers.set('authorization', `Bearer ${token}`)
  const response = await fetch(request)
  // A token ends with the engine that gave it, and only a new link gives another.
  if (response.status === 401) {
    sessionStorage.removeItem(TOKEN_KEY)
    location.reload()
  }
  return response
}

function browserBackend(token: string): Backend {
  const listeners = new Set<(event: EngineEvent) => void>()
  void followEvents(token, (event) => listeners.forEach((listener) => listener(event)))
  return {
    desktop: false,
    async invoke(name, input) {
      try {
        return await (await admin(token, `invoke/${name}`, posting(input))).json()
      } catch {
        const message = 'Toolwatch did not answer. Check that "toolwatch serve" is still running.'
        return { error: { code: 'unavailable', message } }
      }
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

async function followEvents(token: string, emit: (event: EngineEvent) => void): Promise<never> {
  const { EventSourceParserStream } = await import('eventsource-parser/stream')
  for (;;) {
    const response = await admin(token, 'events').catch(() => undefined)
    if (response?.ok && response.body) {
      // Anything may have changed while the stream was down.
      emit({ type: 'changed', topics: [...TOPICS] })
      await response.body
        .pipeThrough(new TextDecoderStream())
        .pipeThrough(new EventSourceParserStream())
        .pipeTo(new WritableStream({ write: ({ data }) => emit(JSON.parse(data)) }))
        .catch(() => undefined)
      // Reading again shows Unavailable if the engine has gone, instead of stale good news.
      emit({ type: 'changed', topics: [...TOPICS] })
    }
    await new Promise((resolve) => setTimeout(resolve, SECOND))
  }
}
