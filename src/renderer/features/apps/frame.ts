import { objectOf } from '../../../mcp/json.ts'
import { APP_SANDBOX, APP_SCHEME } from '../../../shared/app-frame.ts'
import type { OpenedApp } from '../../../shared/contract/apps.ts'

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

/** What became of the App's page. The App could forge it, and would mislead only about itself. */
type PageNews = { page: 'loaded' } | { page: 'left'; url: string }

export function hearPages(
  frame: HTMLIFrameElement,
  signal: AbortSignal,
  hear: (news: PageNews) => void,
): void {
  function fromProxy({ source, data }: MessageEvent): void {
    if (source !== frame.contentWindow) return
    const { page, url } = objectOf(data)
    if (page === 'loaded') hear({ page })
    else if (page === 'left' && typeof url === 'string') hear({ page, url })
  }
  window.addEventListener('message', fromProxy, { signal })
  // This page's policy is what keeps the proxy itself at its address.
  document.addEventListener(
    'securitypolicyviolation',
    ({ effectiveDirective, blockedURI: url }) =>
      effectiveDirective === 'frame-src' && hear({ page: 'left', url }),
    { signal },
  )
}
