import { mkdtempSync, realpathSync } from 'node:fs'
import { basename, join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { sharedRuntime } from '../support/shared-runtime.ts'
import { playScript } from './transcripts/script.ts'
import { SERVERS } from './transcripts/servers.ts'

let engine
beforeAll(async () => {
  engine = await sharedRuntime()
  return engine.close
})

const ID_KEYS = new Set(['taskId', 'requestState', 'elicitationId'])
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z|\d+:\d\d:\d\d(\s[AP]M)?/g
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g

/** Hides times and the scratch folder, and numbers the ids, so that two which were equal stay so. */
function comparable({ steps, unprompted }, folder) {
  const ids = []
  const numbered = (id) => `id ${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}`
  function hide(key, value) {
    if (ID_KEYS.has(key) && value !== undefined) return numbered(value)
    // An empty `_meta` says nothing. The 1.x SDK adds one to `tasks/list`, which Toolwatch answers.
    if (key === '_meta' && Object.keys(value).length === 0) return undefined
    if (typeof value !== 'string') return value
    const plain = key === 'blob' ? Buffer.from(value, 'base64').toString('latin1') : value
    return plain
      .replace(TIME, 'time')
      .replace(UUID, numbered)
      .replaceAll(basename(folder), 'folder')
  }
  const hidden = JSON.parse(JSON.stringify({ steps, unprompted }, hide))
  const byMethod = Object.groupBy(hidden.unprompted, ({ method }) => method)
  // How many changes one `list_changed` stands for is a matter of timing too.
  for (const [method, messages] of Object.entries(byMethod)) {
    if (method.endsWith('/list_changed')) messages.length = 1
  }
  return { steps: hidden.steps, unprompted: byMethod }
}

/** Plays the script in a folder of its own, against the command that `reach` makes of the server's. */
async function play(server, reach) {
  const folder = realpathSync(mkdtempSync(join(engine.scratch, 'play-')))
  const command = await reach(await server.command(folder))
  return comparable(await playScript(command, server, folder), folder)
}

test.for(Object.keys(SERVERS))(
  'the %s server gives the same transcript directly and through the bridge',
  async (name, { skip }) => {
    skip(
      name === 'python' && !process.env.TOOLWATCH_TEST_PYTHON,
      'Set TOOLWATCH_TEST_PYTHON to a Python that has the mcp package',
    )
    async function throughBridge(command) {
      await engine.addSource(name, { type: 'stdio', ...command })
      const { token } = await engine.invoke('agents.add', { name, sources: [name] })
      return engine.endpoint(token, name).bridge
    }
    const [direct, relayed] = await Promise.all([
      play(SERVERS[name], (command) => command),
      play(SERVERS[name], throughBridge),
    ])
    expect(relayed).toEqual(direct)
  },
)
