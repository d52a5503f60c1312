import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { Client } from '@modelcontextprotocol/client'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { execa, execaSync } from 'execa'
import { findEngine } from '../../src/main/server/discovery.ts'
import { withJson } from './cli.ts'

const ROOT = join(import.meta.dirname, '../..')
const NODE_PREFIX = dirname(dirname(process.execPath))
const NOBODY = 65534

/**
 * Root's home folder is closed to others, so Node and this checkout are mounted where they are
 * open. An empty one then takes its place, since a Node from there may look for its settings in it.
 */
const AS_NOBODY = `mount --rbind "$1" "$2" && mount --rbind "$3" "$4" && shift 4 &&
  mount -t tmpfs none /root &&
  exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`

/**
 * The built command on a scratch home folder that holds its data folder, run by a user who is not
 * root. Under root that is `nobody`, whose Node lies in that home folder as nvm would put it.
 */
export function ordinaryUser() {
  const isRoot = process.getuid() === 0
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'toolwatch-user-')))
  const home = join(scratch, 'home')
  const data = join(home, '.local/share/toolwatch')
  const [prefix, root] = isRoot
    ? [join(home, '.nvm/versions/node/current'), join(scratch, 'toolwatch')]
    : [NODE_PREFIX, ROOT]
  const node = join(prefix, 'bin/node')
  const env = {
    PATH: `${dirname(node)}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    DBUS_SESSION_BUS_ADDRESS: `unix:path=${join(scratch, 'no-bus')}`,
  }
  const ending = []

  /** Makes files, by their paths from the home folder, and gives all that is there to the user. */
  function put(files = {}) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(home, name)), { recursive: true })
      writeFileSync(join(home, name), text)
    }
    if (isRoot) execaSync('chown', ['-Rh', `${NOBODY}:${NOBODY}`, home])
  }
  chmodSync(scratch, 0o755)
  for (const folder of isRoot ? [prefix, root] : [home]) mkdirSync(folder, { recursive: true })
  put()

  function commandOf(words) {
    const own = [node, join(root, 'bin/toolwatch.js'), ...words]
    const mounted = ['sh', '-c', AS_NOBODY, 'sh', NODE_PREFIX, prefix, ROOT, root]
    const [command, ...args] = isRoot ? ['unshare', '--mount', ...mounted, ...own] : own
    return { command, args }
  }

  function run(words, options = {}) {
    const { command, args } = commandOf(words)
    const settings = { cwd: home, reject: false, extendEnv: false, stdin: 'ignore', ...options }
    const child = execa(command, args, { ...settings, env: { ...env, ...options.env } })
    ending.push(() => (child.kill(), child))
    return child
  }

  async function serve(...args) {
    const child = run(['serve', '--json', '--port', '0', ...args])
    const printed = createInterface({ input: child.stdout })[Symbol.asyncIterator]()
    const ready = JSON.parse((await printed.next()).value ?? '{}')
    if (!ready.url) throw new Error(`serve did not start: ${(await child).message}`)
    // Quicker than a command, for what a test only prepares or waits for.
    return { ...ready, child, invoke: (await findEngine(data)).invoke }
  }

  /** The official client on `bridge --source`, started in `cwd`. */
  async function client(source, token, { cwd = home, env: own = {} } = {}) {
    const connected = new Client({ name: 'test', version: '1' })
    const launch = { cwd, env: { ...env, ...own, TOOLWATCH_TOKEN: token } }
    ending.push(() => connected.close())
    await connected.connect(
      new StdioClientTransport({ ...commandOf(['bridge', '--source', source]), ...launch }),
    )
    return connected
  }

  async function close() {
    for (const end of ending.toReversed()) await end()
    rmSync(scratch, { recursive: true, force: true })
  }

  const user = { scratch, home, data, root, put, serve, client, close }
  return { ...user, ...withJson(run), [Symbol.asyncDispose]: close }
}
