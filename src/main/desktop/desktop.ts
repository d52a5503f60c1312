import { app, powerMonitor } from 'electron'
import { logUncaught } from '../server/log.ts'
import { startEngine } from './engine-start.ts'
import type { Dispatch } from './ipc.ts'
import type { ShellActions } from './menu.ts'
import { showNotices } from './notifications.ts'
import { desktopOperations } from './operations.ts'
import { manageQuitting } from './quitting.ts'
import { showTray, systemHasTray } from './tray.ts'
import type { MainWindow } from './window.ts'

/** Starts the engine and joins it to the desktop. Undefined when the app quits instead. */
export async function runDesktop(
  home: string,
  main: MainWindow,
  actions: ShellActions,
): Promise<Dispatch | undefined> {
  const starting = startEngine(home, main.window)
  const [runtime, hasTray] = await Promise.all([starting, systemHasTray()])
  if (!runtime) {
    app.quit()
    return undefined
  }
  const { engine } = runtime
  logUncaught(engine.services().log)

  actions.quit = manageQuitting(runtime, main.window, hasTray)
  engine.extend(desktopOperations(engine.services(), main.window, hasTray))
  engine.subscribe(main.send)
  showNotices(engine, main.reveal)
  if (hasTray) showTray(engine, actions)
  else if (!main.window.isVisible()) main.reveal()
  powerMonitor.on('resume', () => engine.wake())
  return (name, input) => engine.dispatch(name, input)
}
