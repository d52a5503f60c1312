import { contextBridge, ipcRenderer } from 'electron'
import type { EngineEvent } from '../shared/contract/events.ts'
import type { Subscribe } from '../shared/contract/index.ts'
import { EVENT_CHANNEL, INVOKE_CHANNEL } from '../shared/ipc.ts'

/** Gives the reply as JSON. */
function invoke(name: string, input: unknown): Promise<string> {
  return ipcRenderer.invoke(INVOKE_CHANNEL, name, input)
}

const subscribe: Subscribe = (listener) => {
  // Electron's own event object leads back to ipcRenderer, so the page never sees it.
  const forward = (_: unknown, event: EngineEvent): void => listener(event)
  ipcRenderer.on(EVENT_CHANNEL, forward)
  return () => void ipcRenderer.off(EVENT_CHANNEL, forward)
}

contextBridge.exposeInMainWorld('toolwatch', { invoke, subscribe })
