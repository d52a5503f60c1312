import { Notification } from 'electron'
import type { EngineLink } from './engine-link.ts'

/** A notification that has been collected no longer hears its click, so the latest are kept. */
const KEPT = 50

/** Linux notification servers read the body as markup, and a server's text can be in it. */
function asText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body
}

/** The engine decides what is worth saying, and says each thing once. */
export function showNotices(link: EngineLink, reveal: (route: string) => void): void {
  const recent: Notification[] = []

  async function show(title: string, body: string, route: string): Promise<void> {
    const { notifications } = await link.invoke('settings.get', {})
    if (!notifications || !Notification.isSupported()) return
    const notification = new Notification({ title, body: asText(body) })
    notification.on('click', () => reveal(route))
    if (recent.push(notification) > KEPT) recent.shift()
    notification.show()
  }

  link.subscribe((event) => {
    if (event.type === 'notice') show(event.title, event.body, event.route).catch(console.error)
  })
}
