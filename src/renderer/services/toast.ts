import { messageOf } from '../../shared/errors.ts'

async function show(message: string, color: string, autoClose: number | false): Promise<void> {
  const { notifications } = await import('@mantine/notifications')
  const closeButtonProps = { 'aria-label': 'Dismiss' }
  notifications.show({ id: message, message, color, autoClose, closeButtonProps, withBorder: true })
}

/** Stays until dismissed: an error names a fix, which takes time to read. */
export function showError(error: unknown): void {
  void show(messageOf(error), 'red', false)
}

/** For a success that leaves no other trace on the screen. */
export function showDone(message: string): void {
  void show(message, 'green', 4000)
}
