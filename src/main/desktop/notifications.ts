import { Notification } from 'electron'
import type { Engine } from '../engine/index.ts'

/** A notification that has been collected no longer hears its click, so the latest are kept. */
const KEPT = 50

/** Linux notification servers read the body as markup, and a server's text can be in it. */
function asText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body
}

/** The engine decides what is worth saying, and says each thing once. */
export function showNotices(engine: Engine, reveal: (route: string) => void): void {
  const recent: Notification[] = []
  engine.subscribe((event) => {
    if (event.type !== 'notice' || !engine.services().settings.get().notifications) return
    if (!Notification.isSupported()) return
    const notification = new Notification({ title: event.title, body: asText(event.body) })
    notification.on('click', () => reveal(event.route))
    if (recent.push(notification) > KEPT) recent.shift()
    notification.show()
  })
}
