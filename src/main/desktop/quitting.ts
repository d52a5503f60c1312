import { app, type BrowserWindow } from 'electron'
import type { Runtime } from '../server/runtime.ts'
import { ask } from './dialogs.ts'

/** Decides what closing the window does, and stops the engine first. Returns the Quit command. */
export function manageQuitting(
  runtime: Runtime,
  window: BrowserWindow,
  hasTray: boolean,
): () => void {
  let state: 'running' | 'asking' | 'stopping' | 'stopped' = 'running'

  async function userAgrees(): Promise<boolean> {
    const status = await runtime.engine.invoke('system.status', {}).catch(() => undefined)
    const count = status?.running_calls
    if (!count) return true
    return ask(window, {
      type: 'warning',
      message: count === 1 ? 'A Call is still running' : `${count} Calls are still running`,
      detail:
        'If you quit now, a Call that was already sent ends with an unknown Outcome: its server may or may not have done the work.',
      buttons: ['Quit anyway', 'Keep running'],
    })
  }

  async function quit(): Promise<void> {
    if (state !== 'running') return
    state = 'asking'
    const agreed = await userAgrees()
    if (state === 'asking') state = 'running'
    if (agreed) app.quit()
  }

  async function stop(): Promise<void> {
    state = 'stopping'
    window.hide()
    await runtime.stop().catch(console.error)
    state = 'stopped'
    app.quit()
  }

  window.on('close', (event) => {
    if (state === 'stopped') return
    event.preventDefault()
    if (!hasTray) return void quit()
    // Hidden rather than closed, so that what was typed in the Playground is still there.
    if (!window.isFullScreen()) return window.hide()
    // macOS would leave a black screen behind.
    window.once('leave-full-screen', () => window.hide()).setFullScreen(false)
  })

  // A signal or a logout comes straight here: nobody is there to ask.
  app.on('before-quit', (event) => {
    if (state === 'stopped') return
    event.preventDefault()
    if (state !== 'stopping') void stop()
  })

  return () => void quit()
}
