import { app } from 'electron'
import { launch } from './desktop/launch.ts'
import { handleInstallerEvent, isInstallerEvent } from './desktop/windows-installer.ts'

const [, firstArgument = ''] = process.argv

if (process.platform === 'win32' && isInstallerEvent(firstArgument)) {
  handleInstallerEvent(firstArgument, process.execPath)
  app.exit()
} else {
  launch()
}
