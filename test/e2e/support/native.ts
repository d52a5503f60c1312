import type { App } from './app.ts'

/** Queues button labels for native message boxes, and paths (null cancels) for pickers. */
export async function answerDialogs(app: App, ...answers: (string | null)[]) {
  await app.electron.evaluate((_, more) => globalThis.native.answers.push(...more), answers)
}

/** What the app has shown outside its page: dialogs, notifications, the tray's menu, and links or files opened. */
export function shownNatively(app: App) {
  return app.electron.evaluate(() => ({
    dialogs: globalThis.native.dialogs,
    notifications: globalThis.native.notifications.map(({ title, body }) => ({ title, body })),
    /** The titles of the notifications that the app has not taken back. */
    standing: globalThis.native.notifications.filter((it) => !it.withdrawn).map((it) => it.title),
    opened: globalThis.native.opened,
    tray: globalThis.native.trayMenu?.items.map(({ label }) => label).filter(Boolean),
  }))
}
