/** Where an App's origin has the App itself. The sandbox proxy is at `/`. */
export const APP_PATH = '/app'

/**
 * The outer frame of the Apps specification. Apps are written for hosts where `parent` has their own
 * origin, and Vue throws where it has not. An App can change this page, so it guards nothing: it
 * passes messages on, and sends the host a `PageNews` for each page that loads or is blocked.
 */
export const SANDBOX_PROXY = `<!doctype html>
<html lang="en">
<title>Sandbox proxy</title>
<meta name="color-scheme" content="light dark">
<style>iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }</style>
<body>
<script>
const frame = Object.assign(document.createElement('iframe'), { title: 'App', src: '${APP_PATH}' })
const tell = (news) => parent.postMessage(news, '*')
addEventListener('message', ({ source, data }) => {
  if (source === parent) frame.contentWindow.postMessage(data, '/')
  else if (source === frame.contentWindow) tell(data)
})
addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI: url }) => {
  if (effectiveDirective === 'frame-src') tell({ page: 'left', url })
})
frame.addEventListener('load', () => {
  const { pathname, href = '' } = frame.contentDocument?.location ?? {}
  tell(pathname === '${APP_PATH}' ? { page: 'loaded' } : { page: 'left', url: href })
})
document.body.append(frame)
</script>`
