import { join } from 'node:path'
import { BrowserWindow, nativeTheme } from 'electron'
import { installation } from '../../installation/paths.ts'
import type { EngineEvent } from '../../shared/contract/events.ts'
import { EVENT_CHANNEL } from '../../shared/ipc.ts'
import { PAGE_URL } from './page.ts'
import { rememberedPlace, rememberPlace } from './window-place.ts'

export interface MainWindow {
  window: BrowserWindow
  send: (event: EngineEvent) => void
  /** Brings the window to the front, at `route` if one is given. */
  reveal: (route?: string) => void
}

export function openWindow(hidden: boolean): MainWindow {
  const { root } = installation()
  const { maximized, ...bounds } = rememberedPlace()
  const window = new BrowserWindow({
    ...bounds,
    minWidth: 760,
    minHeight: 520,
    title: 'Toolwatch',
    show: !hidden,
    // The page's own background, so that the window can be shown before the page paints.
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#17181c' : '#ffffff',
    ...(process.platform === 'linux' && { icon: join(root, 'resources', 'icon.png') }),
    webPreferences: {
      preload: join(root, 'dist', 'preload', 'index.cjs'),
      sandbox: true,
      contextIsolation: true,
      spellcheck: false,
    },
  })
  // Maximising would show a hidden window.
  if (maximized && hidden) window.once('show', () => window.maximize())
  else if (maximized) window.maximize()
  window.on('close', () => rememberPlace(window))
  window.loadURL(PAGE_URL).catch(console.error)

  function send(event: EngineEvent): void {
    if (!window.isDestroyed()) window.webContents.send(EVENT_CHANNEL, event)
  }

  function reveal(route?: string): void {
    if (window.isDestroyed()) return
    if (window.webContents.isCrashed()) window.reload()
    if (window.isMinimized()) window.restore()
    window.show()
    if (route) send({ type: 'navigate', route })
  }

  return { window, send, reveal }
}
