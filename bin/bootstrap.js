// Everything in this folder must load on Node 20, so that it can say what to do there.
import { homedir } from 'node:os'
import { join } from 'node:path'

/**
 * A place in this user's cache, which can be deleted at any time.
 * @param {string} name
 * @returns {string}
 */
export function cacheFolder(name) {
  const base = process.env.XDG_CACHE_HOME || process.env.LOCALAPPDATA || join(homedir(), '.cache')
  return join(base, 'toolwatch-cache', name)
}

/**
 * The SQLite binding crashes older releases, and they cannot run TypeScript files.
 * @param {string} version
 * @returns {boolean}
 */
export function isSupportedNode(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major >= 24 || (major === 22 && minor >= 19)
}

/**
 * Runs `main`, or on an old Node runs this whole process again on a newer one.
 * @param {() => Promise<void>} main
 * @returns {Promise<void>}
 */
export async function onSupportedNode(main) {
  try {
    if (isSupportedNode(process.versions.node)) {
      if (process.env.TOOLWATCH_RELAUNCHED) endWithLauncher()
      await main()
    } else {
      const { relaunch } = await import('./newer-node.js')
      relaunch()
    }
  } catch (error) {
    console.error(error instanceof Error ? error.message : error)
    process.exitCode = 3
  }
}

/**
 * SIGKILL cannot be forwarded, so the launcher's channel closing stands in for it.
 * @returns {void}
 */
function endWithLauncher() {
  delete process.env.TOOLWATCH_RELAUNCHED
  process.once('disconnect', () => process.kill(process.pid, 'SIGKILL'))
  process.channel?.unref()
}
