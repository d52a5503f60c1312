import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { app, Menu, nativeImage, Tray } from 'electron'
import { installation } from '../../installation/paths.ts'
import { SECOND } from '../../shared/time.ts'
import type { EngineLink } from './engine-link.ts'
import { healthOf, type Health } from './health.ts'
import type { ShellActions } from './menu.ts'

/** A busy gateway changes `calls` many times a second. */
const REFRESH_MS = SECOND

/** On Linux an icon can be made with nothing to show it, which would strand a closed window. */
export async function systemHasTray(): Promise<boolean> {
  if (process.platform !== 'linux') return true
  const question = [
    '--session',
    '--print-reply',
    '--dest=org.freedesktop.DBus',
    '/org/freedesktop/DBus',
    'org.freedesktop.DBus.NameHasOwner',
    'string:org.kde.StatusNotifierWatcher',
  ]
  return promisify(execFile)('dbus-send', question, { timeout: 2 * SECOND }).then(
    ({ stdout }) => stdout.includes('boolean true'),
    () => false,
  )
}

function iconFor(state: Health['state']): Electron.NativeImage {
  // macOS tints an image whose name ends in Template to suit its menu bar.
  const name = `${state}${process.platform === 'darwin' ? 'Template' : ''}.png`
  return nativeImage.createFromPath(join(installation().root, 'resources', 'tray', name))
}

/** Shows overall health until the app quits. */
export function showTray(link: EngineLink, { reveal, quit }: ShellActions): void {
  const tray = new Tray(iconFor('well'))
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => reveal())
  let shown = ''
  let timer: NodeJS.Timeout | undefined

  async function refresh(): Promise<void> {
    timer = undefined
    const health = await Promise.all([
      link.invoke('system.status', {}),
      link.invoke('held.summaries', {}),
    ]).then(
      ([status, held]) => healthOf(status, held.calls),
      () => healthOf(undefined),
    )
    // Replacing the menu would close it under the pointer.
    if (tray.isDestroyed() || shown === JSON.stringify(health)) return
    shown = JSON.stringify(health)
    tray.setImage(iconFor(health.state))
    tray.setToolTip(`Toolwatch: ${health.summary}`)
    tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: health.summary, enabled: false },
        ...health.items.map(({ label, route }) => ({ label, click: () => reveal(route) })),
        { type: 'separator' },
        { label: 'Open Toolwatch', click: () => reveal() },
        { label: 'Quit Toolwatch', click: quit },
      ]),
    )
  }

  void refresh()
  const unsubscribe = link.subscribe(({ type }) => {
    if (type === 'changed') timer ??= setTimeout(() => void refresh(), REFRESH_MS)
  })
  app.once('before-quit', () => {
    unsubscribe()
    clearTimeout(timer)
    tray.destroy()
  })
}
