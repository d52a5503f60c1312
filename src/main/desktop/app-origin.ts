import { protocol, type WebContents } from 'electron'
import { APP_SCHEME } from '../../shared/app-frame.ts'
import type { Invoke } from '../../shared/contract/index.ts'
import type { ShownApp } from './app-gate.ts'
import { GATE_HOST } from './lockdown.ts'
import { PAGE_URL } from './page.ts'

/** Serves each App its pages, at an origin of its own. */
export function serveApps(contents: WebContents, invoke: Invoke): void {
  const page = new URL(PAGE_URL)
  const embedders = [`${page.protocol}//${page.host}`]
  const served = new Map<string, ShownApp>()
  let gated: Promise<void> | undefined

  function framed(): string[] {
    return contents.mainFrame.frames.flatMap(({ url }) => URL.parse(url)?.host ?? [])
  }

  const shown = (): ShownApp[] => framed().flatMap((app) => served.get(app) ?? [])

  /** From the first App on, every connection of Chromium's needs the gate's consent. */
  async function gate(): Promise<void> {
    const port = await (await import('./app-gate.ts')).openGate(shown)
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp')
    await contents.session.setProxy({
      proxyRules: `socks5://${GATE_HOST}:${port}`,
      // Loopback too, but for the server of `npm run dev`.
      proxyBypassRules: page.protocol === 'http:' ? `<-loopback>,${page.host}` : '<-loopback>',
    })
  }

  async function serve({ host: app, pathname: path }: URL): Promise<Response> {
    const { html, headers, ...reach } = await invoke('apps.page', { app, path, embedders })
    await (gated ??= gate())
    for (const earlier of served.keys()) if (!framed().includes(earlier)) served.delete(earlier)
    served.set(app, reach)
    return new Response(html, { headers })
  }

  protocol.handle(APP_SCHEME, ({ url }) =>
    serve(new URL(url)).catch(() => new Response(null, { status: 404 })),
  )
}
