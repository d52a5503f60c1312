import { spawn, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isatty } from 'node:tty'
import { fileURLToPath } from 'node:url'
import { cacheFolder } from './bootstrap.js'

/** In a checkout, the link that gives every npm script and tool the newer Node. */
export const CHECKOUT_NODE = fileURLToPath(new URL('../node_modules/.bin/node', import.meta.url))

const TOO_OLD = `Toolwatch needs Node 24, or 22.19 or later, and this is Node ${process.versions.node}.`
const ADVICE = 'Install Node 24 from https://nodejs.org and run this again.'

/**
 * Runs this process's script on Node 24, and ends as that process ends.
 * @returns {void}
 */
export function relaunch() {
  if (process.env.TOOLWATCH_RELAUNCHED) throw new Error(`${TOO_OLD} ${ADVICE}`)
  const cached = cacheFolder('node')
  const node = [CHECKOUT_NODE, cached].find((file) => existsSync(file)) ?? installNode(cached)
  const child = spawn(node, process.argv.slice(1), {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, TOOLWATCH_RELAUNCHED: '1' },
  })
  // A terminal sends Ctrl+C to both processes, and a second copy would read as "stop by force".
  process.on('SIGINT', () => isatty(0) || child.kill('SIGINT'))
  process.on('SIGTERM', () => child.kill('SIGTERM'))
  process.on('SIGHUP', () => child.kill('SIGHUP'))
  child.on('error', (error) => {
    console.error(`${TOO_OLD} ${node} did not start: ${error.message}. ${ADVICE}`)
    process.exit(3)
  })
  child.on('exit', (code, signal) => {
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal)
    process.exit(code ?? 3)
  })
}

/**
 * Each attempt has its own folder and the link comes last, so that neither an interrupted
 * install nor two at once can leave a broken Node behind.
 * @param {string} link
 * @returns {string}
 */
function installNode(link) {
  if (process.platform === 'win32' || spawnSync('micromamba', ['--version']).status !== 0) {
    throw new Error(`${TOO_OLD} ${ADVICE}`)
  }
  console.error(`Node ${process.versions.node} is too old: installing Node 24 in ${dirname(link)}`)
  mkdirSync(dirname(link), { recursive: true })
  const folder = mkdtempSync(`${link}-24-`)
  const prefix = join(folder, 'env')
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '-c', 'conda-forge', 'nodejs=24']
  const { status, stderr } = spawnSync('micromamba', args, { encoding: 'utf8' })
  if (status !== 0) {
    rmSync(folder, { recursive: true, force: true })
    throw new Error(`${TOO_OLD} micromamba could not install it:\n${stderr.trim()}\n${ADVICE}`)
  }
  symlinkSync(join(prefix, 'bin', 'node'), join(folder, 'link'))
  renameSync(join(folder, 'link'), link)
  return link
}
