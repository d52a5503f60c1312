import { join } from 'node:path'

interface ScriptCommand {
  command: string
  args: string[]
  env: Record<string, string>
}

export interface Installation {
  /** The folder that holds package.json. In the installed app it is an asar archive. */
  root: string
  dashboardDir: string
  exampleServer: string
  /** bin/toolwatch.js */
  launcher: string
  /** How to run a script with this process's runtime, so that no other Node is needed. */
  run: (script: string, ...args: string[]) => ScriptCommand
}

/** Where this copy of Toolwatch keeps its parts. */
export function installation(): Installation {
  // This file is two folders down both as source (src/main) and bundled (dist/main, dist/cli).
  const root = join(import.meta.dirname, '..', '..')
  const env: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {}
  return {
    root,
    dashboardDir: join(root, 'dist', 'renderer'),
    exampleServer: join(root, 'dist', 'example-server', 'index.js'),
    launcher: join(root, 'bin', 'toolwatch.js'),
    run: (script, ...args) => ({ command: process.execPath, args: [script, ...args], env }),
  }
}
