import { app, Notification } from 'electron'
import type { EngineLink } from './engine-link.ts'
import { announceHeldCalls, type Notice, type Withdraw } from './held-notices.ts'

/** A notification that has been collected no longer hears its click, so the latest are kept. */
const KEPT = 50

/** Linux notification servers read the body as markup, and a server's text can be in it. */
function asText(body: string): string {
  return process.platform === 'linux' ? body.replaceAll('<', '‹').replaceAll('>', '›') : body
}

/** The engine decides what is worth saying, and says each thing once. Held Calls are followed here. */
export function showNotices(link: EngineLink, reveal: (route: string) => void): void {
  const recent: Notification[] = []

  async function show({ title, body, route, lasting }: Notice): Promise<Withdraw | undefined> {
    const { notifications } = await link.invoke('settings.get', {})
    if (!notifications || !Notification.isSupported()) return undefined
    const timeoutType = lasting ? 'never' : 'default'
    const notification = new Notification({ title, body: asText(body), timeoutType })
    notification.on('click', () => reveal(route))
    if (recent.push(notification) > KEPT) recent.shift()
    notification.show()
    return () => notification.close()
  }

  link.subscribe((event) => {
    if (event.type === 'notice') show(event).catch(console.error)
  })
  app.once('before-quit', announceHeldCalls(link, show))
}
