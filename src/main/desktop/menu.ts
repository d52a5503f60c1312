import { app, type BrowserWindow, Menu, type MenuItemConstructorOptions as Item } from 'electron'

export interface ShellActions {
  reveal: (route?: string) => void
  /** Replaced once the engine runs, by one that warns of running Calls and live sessions. */
  quit: () => void
  openLogs: () => void
}

const SCREENS = [
  'Status',
  'Catalog',
  'Playground',
  'Agents',
  'Tasks',
  'Analytics',
  'Tests',
  'Rules',
]
const SEPARATOR: Item = { type: 'separator' }

export function setMenu(window: BrowserWindow, actions: ShellActions): void {
  const { reveal, openLogs } = actions
  const history = window.webContents.navigationHistory
  const mac = process.platform === 'darwin'
  const link = (label: string, accelerator: string, route: string): Item => ({
    label,
    accelerator,
    click: () => reveal(route),
  })
  const settings = link('Settings…', 'CmdOrCtrl+,', '/settings')
  const quitItem: Item = {
    label: 'Quit Toolwatch',
    accelerator: 'CmdOrCtrl+Q',
    click: () => actions.quit(),
  }
  const about: Item = { role: 'about', label: 'About Toolwatch' }
  const appMenu: Item[] = [
    about,
    SEPARATOR,
    settings,
    SEPARATOR,
    { role: 'services' },
    SEPARATOR,
    { role: 'hide' },
    { role: 'hideOthers' },
    { role: 'unhide' },
    SEPARATOR,
    quitItem,
  ]
  const fileMenu: Item[] = [
    link('Add a Connection…', 'CmdOrCtrl+N', '/sources/new'),
    SEPARATOR,
    ...(mac ? [] : [settings, SEPARATOR]),
    { role: 'close', label: 'Close Window' },
    ...(mac ? [] : [quitItem]),
  ]
  const viewMenu: Item[] = [
    { label: 'Back', accelerator: mac ? 'Cmd+[' : 'Alt+Left', click: () => history.goBack() },
    {
      label: 'Forward',
      accelerator: mac ? 'Cmd+]' : 'Alt+Right',
      click: () => history.goForward(),
    },
    SEPARATOR,
    ...SCREENS.map((name, index) => link(name, `CmdOrCtrl+${index + 1}`, `/${name.toLowerCase()}`)),
    link('Held Calls', 'CmdOrCtrl+J', '/held'),
    SEPARATOR,
    { role: 'resetZoom' },
    { role: 'zoomIn' },
    { role: 'zoomOut' },
    SEPARATOR,
    { role: 'togglefullscreen' },
    ...(app.isPackaged ? [] : [{ role: 'toggleDevTools' } as const]),
  ]
  const helpMenu: Item[] = [{ label: 'Open the Logs', click: openLogs }, ...(mac ? [] : [about])]

  app.setAboutPanelOptions({ applicationName: 'Toolwatch', applicationVersion: app.getVersion() })
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? [{ label: 'Toolwatch', submenu: appMenu }] : []),
      { label: '&File', submenu: fileMenu },
      { role: 'editMenu' },
      { label: '&View', submenu: viewMenu },
      ...(mac ? [{ role: 'windowMenu' } as const] : []),
      { role: 'help', submenu: helpMenu },
    ]),
  )
}

/** Electron shows nothing on a right click unless it is told what to show. */
export function addTextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_, { isEditable, selectionText, editFlags }) => {
    if (!isEditable && !selectionText) return
    Menu.buildFromTemplate([
      { role: 'cut', visible: isEditable, enabled: editFlags.canCut },
      { role: 'copy', enabled: editFlags.canCopy },
      { role: 'paste', visible: isEditable },
      { role: 'selectAll', visible: isEditable },
    ]).popup({ window })
  })
}
