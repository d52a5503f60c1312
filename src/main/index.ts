import { join } from 'node:path'
import { app } from 'electron'
import { lockDown } from './desktop/lockdown.ts'
import { registerScheme, servePage } from './desktop/page.ts'
import { openWindow } from './desktop/window.ts'
import { installation } from './paths.ts'
import { dataFolder } from './server/data-folder.ts'

app.setPath('userData', join(dataFolder(process.env), 'window'))
lockDown()
registerScheme()
void app.whenReady().then(() => {
  servePage(installation().dashboardDir)
  openWindow(false)
})
