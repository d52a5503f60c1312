import { existsSync } from 'node:fs'
import { join } from 'node:path'

/**
 * The Windows installer empties %LOCALAPPDATA%\<this name>, so it must differ from the name of the
 * data folder, which is there too.
 */
export const WINDOWS_PACKAGE = 'toolwatch_app'

interface ScriptCommand {
  command: string
  args: string[]
  env: Record<string, string>
}

export interface Installation {
  /** The folder that holds package.json. In the installed app it is an asar archive. */
  root: string
  /** Node, or the app's own program. */
  executable: string
  dashboardDir: string
  exampleServer: string
  exampleTests: string
  sandboxSupervisor: string
  /** bin/toolwatch.js */
  launcher: string
  /** How to run a script with this process's runtime, so that no other Node is needed. */
  run: (script: string, ...args: string[]) => ScriptCommand
}

/**
 * The Windows installer gives each version its own folder, and the app keeps a link to the latest
 * beside them. A path through the link, saved in a client's config, outlives an upgrade.
 */
export function acrossUpgrades(path: string): string {
  const linked = path.replace(new RegExp(`(?<=${WINDOWS_PACKAGE}[\\\\/])app-[^\\\\/]+`), 'current')
  return linked !== path && existsSync(linked) ? linked : path
}

/** Where this copy of Toolwatch keeps its parts. */
export function installation(): Installation {
  // This file is two folders down both as source (src/installation) and bundled (dist/main, dist/cli).
  const root = acrossUpgrades(join(import.meta.dirname, '..', '..'))
  const executable = acrossUpgrades(process.execPath)
  const env: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
  return {
    root,
    executable,
    dashboardDir: join(root, 'dist', 'renderer'),
    exampleServer: join(root, 'dist', 'example-server', 'index.js'),
    exampleTests: join(root, 'dist', 'example-server', 'bookshop.test.yaml'),
    sandboxSupervisor: join(root, 'dist', 'sandbox', 'index.js'),
    launcher: join(root, 'bin', 'toolwatch.js'),
    run: (script, ...args) => ({ command: executable, args: [script, ...args], env }),
  }
}
