import { createStore } from 'zustand'
import { messageOf } from '../../shared/errors.ts'
import { SECOND } from '../../shared/time.ts'

const DONE_SHOWN_MS = 4 * SECOND

interface Toasts {
  error?: { message: string; action?: string }
  done?: { message: string }
}

/** The latest error and the latest success. A newer one takes the older one's place. */
export const toasts = createStore<Toasts>(() => ({}))

export function dismissToast(kind: keyof Toasts): void {
  toasts.setState({ [kind]: undefined })
}

/** Has no timer, since it takes time to read. It goes when the user leaves the screen. */
export function showError(error: unknown): void {
  toasts.setState({ error: { message: messageOf(error) } })
}

/** Shows the failure of `work`, and takes it away when the same `action` next succeeds. */
export function showFailureOf(action: string, work: Promise<unknown>): void {
  work.then(
    () => toasts.getState().error?.action === action && dismissToast('error'),
    (error: unknown) => toasts.setState({ error: { message: messageOf(error), action } }),
  )
}

/** For a success that leaves no other trace on the screen. */
export function showDone(message: string): void {
  const done = { message }
  toasts.setState({ done })
  setTimeout(() => toasts.getState().done === done && dismissToast('done'), DONE_SHOWN_MS)
}
