import { APP_SANDBOX, APP_SCHEME } from '../../../shared/app-frame.ts'
import type { OpenedApp } from '../../../shared/contract/apps.ts'
import { openLink } from '../../services/open-link.ts'
import type { Services } from '../../services/services.ts'

export function createFrame(opened: OpenedApp, desktop: boolean): HTMLIFrameElement {
  const frame = document.createElement('iframe')
  frame.title = 'The Tool’s App'
  frame.referrerPolicy = 'no-referrer'
  frame.sandbox = APP_SANDBOX
  // It gets none of the browser's cookies, even for the origins that it declared.
  frame.toggleAttribute('credentialless', true)
  if (opened.clipboard_write) frame.allow = 'clipboard-write'
  frame.src = desktop
    ? `${APP_SCHEME}://${opened.app}/`
    : `http://${opened.app}.localhost:${location.port}/`
  return frame
}

/** Keeps a frame running, unseen, after its panel has gone. Not every browser can. */
export function park(frame: HTMLIFrameElement): void {
  frame.hidden = true
  if (frame.isConnected && 'moveBefore' in document.body) document.body.moveBefore(frame, null)
}

/** The window opens no `target="_blank"` link while it holds a frame, so the page's own go this way. */
export function openOwnLinks(services: Services, signal: AbortSignal): void {
  function open(event: MouseEvent): void {
    const link = event.target instanceof Element && event.target.closest('a[target=_blank]')
    if (!(link instanceof HTMLAnchorElement) || event.defaultPrevented) return
    event.preventDefault()
    openLink(services, link.href).catch(console.error)
  }
  if (services.desktop) document.addEventListener('click', open, { signal })
}
