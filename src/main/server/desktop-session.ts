import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type JsonObject, parseObject } from '../../mcp/json.ts'
import { DESKTOP_VARIABLES } from '../engine/upstream/machine-variables.ts'

function fileIn(home: string): string {
  return join(home, 'desktop-session.json')
}

/** Empty unless the bus is there and is this user's: anybody can take a name in /tmp that has become free. */
function liveDesktop(values: JsonObject): Record<string, string> {
  const { DBUS_SESSION_BUS_ADDRESS: address } = values
  const path = typeof address === 'string' && /^unix:path=([^,;]+)[^;]*$/.exec(address)?.[1]
  const bus = path ? lstatSync(decodeURIComponent(path), { throwIfNoEntry: false }) : undefined
  if (!bus?.isSocket() || bus.uid !== process.getuid?.()) return {}
  return Object.fromEntries(
    DESKTOP_VARIABLES.flatMap((name) => {
      const value = values[name]
      return typeof value === 'string' ? [[name, value]] : []
    }),
  )
}

/** Keeps the way to the desktop for an engine that a bridge starts, since its client may not pass it on. */
export function rememberDesktop(home: string, env: NodeJS.ProcessEnv): void {
  if (process.platform !== 'linux') return
  try {
    const desktop = liveDesktop(env)
    if (desktop.DBUS_SESSION_BUS_ADDRESS) {
      writeFileSync(fileIn(home), JSON.stringify(desktop), { mode: 0o600 })
    }
  } catch {
    // As on a full disk. The usual place of the bus is still tried.
  }
}

/** The desktop from which the data folder was last opened, if it still runs, or else systemd's. */
export function recallDesktop(home: string): Record<string, string> {
  if (process.platform !== 'linux') return {}
  const runtime = `/run/user/${process.getuid?.()}`
  const usual: Record<string, string> = existsSync(runtime) ? { XDG_RUNTIME_DIR: runtime } : {}
  try {
    return { ...usual, ...liveDesktop(parseObject(readFileSync(fileIn(home), 'utf8')) ?? {}) }
  } catch {
    return usual
  }
}
