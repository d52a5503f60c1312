// Loaded into the main process before the app. Playwright cannot reach the system's dialogs,
// notifications, tray or browser, so this plays the user there and records what was shown.
const { dialog, Notification, shell, Tray } = require('electron')

const native = {
  /** Button labels for message boxes, and paths (or null, to cancel) for pickers. */
  answers: JSON.parse(process.env.TOOLWATCH_TEST_ANSWERS ?? '[]'),
  dialogs: [],
  notifications: [],
  opened: [],
  trayMenu: undefined,
}
globalThis.native = native

function answer(args) {
  native.dialogs.push(args.at(-1))
  // With no answer left the dialog stays open, as it would with nobody there.
  return native.answers.length > 0 ? native.answers.shift() : new Promise(() => {})
}

dialog.showMessageBox = async (...args) => {
  const label = await answer(args)
  return { response: args.at(-1).buttons.findIndex((button) => button.startsWith(label)) }
}
dialog.showOpenDialog = async (...args) => {
  const path = await answer(args)
  return { canceled: !path, filePaths: path ? [path] : [] }
}
dialog.showSaveDialog = async (...args) => {
  const path = await answer(args)
  return { canceled: !path, filePath: path ?? '' }
}
shell.openExternal = async (url) => void native.opened.push(url)
shell.openPath = async (path) => {
  native.opened.push(path)
  return ''
}
Notification.isSupported = () => true
Notification.prototype.show = function show() {
  native.notifications.push(this)
}
Notification.prototype.close = function close() {
  this.withdrawn = true
}
Tray.prototype.setContextMenu = (menu) => {
  native.trayMenu = menu
}
