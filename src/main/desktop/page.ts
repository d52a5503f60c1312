import { readFile } from 'node:fs/promises'
import { extname, join } from 'node:path'
import { app, protocol } from 'electron'
import { APP_SCHEME } from '../../shared/app-frame.ts'

const SCHEME = 'toolwatch'
const BUILT_PAGE = `${SCHEME}://app/`

/** electron-vite's server under `npm run dev`, and otherwise the built page. */
export const PAGE_URL = (!app.isPackaged && process.env.ELECTRON_RENDERER_URL) || BUILT_PAGE

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  // Mantine and CodeMirror add style elements.
  "style-src 'self' 'unsafe-inline'",
  "font-src 'self' data:",
  "img-src 'self' data: blob:",
  'media-src data: blob:',
  `frame-src ${APP_SCHEME}:`,
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ')

const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
}

/** Whether a URL is our page itself, at any route. */
export function isOurPage(url: string): boolean {
  return url.split(/[?#]/, 1)[0] === new URL(PAGE_URL).href
}

/** Must run before the app is ready. */
export function registerScheme(): void {
  const privileges = { standard: true, secure: true, codeCache: true }
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges },
    { scheme: APP_SCHEME, privileges: { standard: true, secure: true } },
  ])
}

/** Serves the built page from its own scheme, since `file:` would let it read the whole disk. */
export function servePage(folder: string): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // The path is never decoded, and URL has resolved its dot segments, so it stays in the folder.
    const { host, pathname } = new URL(url)
    const file = join(folder, pathname === '/' ? 'index.html' : pathname)
    const type = CONTENT_TYPES[extname(file)]
    const body = host === 'app' && type && (await readFile(file).catch(() => undefined))
    if (!body) return new Response(null, { status: 404 })
    return new Response(body, {
      headers: {
        'content-type': type,
        'content-security-policy': CONTENT_SECURITY_POLICY,
        'x-content-type-options': 'nosniff',
      },
    })
  })
}
