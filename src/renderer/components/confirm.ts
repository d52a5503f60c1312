import { modals } from '@mantine/modals'
import type { ReactNode } from 'react'

/** Resolved by the app once dialogs can be shown. One that is asked for sooner waits for that. */
export const dialogsReady = Promise.withResolvers<void>()

export interface Question {
  title: string
  /** What will happen, and what is kept. */
  body: ReactNode
  /** The verb on the button, such as "Delete". */
  action: string
  danger?: boolean
  onConfirm: () => void
}

/** Asks before something that cannot be undone. Cancel has the focus. */
export function askFirst({ title, body, action, danger = true, onConfirm }: Question): void {
  void dialogsReady.promise.then(() =>
    modals.openConfirmModal({
      title,
      children: body,
      labels: { confirm: action, cancel: 'Cancel' },
      confirmProps: { color: danger ? 'red' : 'blue' },
      cancelProps: { 'data-autofocus': true },
      groupProps: { gap: 'xs', mt: 'lg' },
      onConfirm,
    }),
  )
}
