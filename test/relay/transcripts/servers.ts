import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, onTestFinished } from 'vitest'
import { startPeer } from '../support/peer.ts'
import { FORM, LIST_ROOTS, questionsOf, SAMPLE } from '../support/questions.ts'

/** The command of a server's package, given the URL of any file in its `dist` folder. */
function packaged(url, args = [], env = {}) {
  return {
    command: process.execPath,
    args: [fileURLToPath(new URL('index.js', url)), ...args],
    env,
  }
}

const WITH_PROGRESS = { _meta: { progressToken: 'steps' } }
const textOf = ({ content }) => content.map(({ text }) => text).join('\n')

const everything = {
  command: () =>
    packaged(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')),
  // It asks for roots a moment after the handshake, and logs once it has them.
  settle: ({ until, heard }) => until(() => expect(heard('notifications/message')).toHaveLength(1)),
  async use({ call, request, until, heard }) {
    const research = { topic: 'python', ambiguous: true }
    const { task } = await call('simulate-research-query', research, { task: { ttl: 60_000 } })
    const { taskId } = task
    expect(textOf((await request('tasks/result', { taskId })).result)).toContain('Clarification')
    await request('tasks/get', { taskId })
    await request('tasks/list')

    await call('echo', { message: 'héllo \u2028 😀' })
    await call('get-sum', { a: 'not a number' })
    await call('get-annotated-message', { messageType: 'error', includeImage: true })
    await call('get-structured-content', { location: 'Chicago' })
    await call('get-resource-reference', { resourceType: 'Text', resourceId: 2 })
    const links = await call('get-resource-links', { count: 2 })
    await request('resources/read', { uri: links.content.at(-1).uri })
    await call('trigger-long-running-operation', { duration: 0.02, steps: 2 }, WITH_PROGRESS)

    expect(textOf(await call('get-roots-list'))).toContain('file://')
    expect(textOf(await call('trigger-elicitation-request'))).toContain('Zoë')
    for (const name of ['trigger-sampling-request', 'trigger-sampling-request-async']) {
      expect(textOf(await call(name, { prompt: 'Name a city.' }))).toContain('Bern')
    }
    const visit = { url: 'https://example.com/pay', errorPath: true }
    expect(await call('trigger-url-elicitation', visit)).toBeUndefined()
    expect(textOf(await call('trigger-url-elicitation', visit))).toContain('User completed')

    const uri = 'demo://resource/dynamic/text/1'
    await request('resources/subscribe', { uri })
    await call('toggle-subscriber-updates')
    await call('toggle-subscriber-updates')
    await until(() => expect(heard('notifications/resources/updated')).toHaveLength(1))
    await request('resources/unsubscribe', { uri })
  },
}

const allows = ({ until, call, roots }) =>
  until(async () => {
    expect(
      textOf(await call('list_allowed_directories'))
        .split('\n')
        .slice(1),
    ).toEqual(roots)
  })

/** It is given no folder but the client's roots. */
const filesystem = {
  command: () =>
    packaged(import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js')),
  settle: allows,
  async use(client) {
    const { call, notify, roots, folder } = client
    const path = join(folder, 'note.txt')
    await call('write_file', { path, content: 'première\nsecond\n' })
    await call('edit_file', { path, edits: [{ oldText: 'second', newText: 'last' }] })
    expect(textOf(await call('read_text_file', { path }))).toBe('première\nlast\n')
    await call('directory_tree', { path: folder })

    roots[0] = join(folder, 'inner')
    mkdirSync(roots[0])
    notify('notifications/roots/list_changed')
    await allows(client)
    expect(textOf(await call('read_text_file', { path }))).toContain('Access denied')
  },
}

const memory = {
  command: (folder) =>
    packaged(import.meta.resolve('@modelcontextprotocol/server-memory/dist/index.js'), [], {
      MEMORY_FILE_PATH: join(folder, 'memory.jsonl'),
    }),
  async use({ call, request, until, heard }) {
    const uri = 'memory://knowledge-graph'
    await request('resources/subscribe', { uri })
    const entities = ['Ada', 'Zoë'].map((name) => ({
      name,
      entityType: 'person',
      observations: [],
    }))
    await call('create_entities', { entities })
    await call('create_relations', {
      relations: [{ from: 'Ada', to: 'Zoë', relationType: 'knows' }],
    })
    await call('add_observations', { observations: [{ entityName: 'Nobody', contents: ['x'] }] })
    expect((await call('read_graph')).structuredContent.entities).toEqual(entities)
    await request('resources/read', { uri })
    await until(() => expect(heard('notifications/resources/updated')).toHaveLength(2))
  },
}

const app = {
  command: () =>
    packaged(import.meta.resolve('@modelcontextprotocol/server-basic-vanillajs'), ['--stdio']),
  async use({ call, request }) {
    const [{ name, _meta }] = (await request('tools/list')).result.tools
    const { result } = await request('resources/read', { uri: _meta.ui.resourceUri })
    expect(result.contents[0].mimeType).toBe('text/html;profile=mcp-app')
    // The page calls the Tool by the name that is written into it.
    expect(result.contents[0].text).toContain(name)
    expect((await call(name)).structuredContent).toHaveProperty('time')
  },
}

const python = {
  command: () => ({
    command: process.env.TOOLWATCH_TEST_PYTHON,
    args: [join(import.meta.dirname, 'server.py')],
  }),
  async use({ call }) {
    await call('ship', { parcel: { recipient: { name: 'Zoë' } } })
    await call('ship', { parcel: { speed: 'warp' } })
    expect(textOf(await call('power', { base: 3, exponent: 40 }))).toBe('12157665459056928801')
    await call('picture')
    await call('crash')
    expect(textOf(await call('purge', {}, WITH_PROGRESS))).toMatch(/^Zoë purged file:.+ in Bern$/)
  },
}

/** None of the others speaks 2026-07-28. */
const modern = {
  async command() {
    const peer = await startPeer('modern', 'both', 'stdio')
    onTestFinished(peer.close)
    return peer.target
  },
  async use({ call, request, until }) {
    const rounds = [[FORM], [SAMPLE, LIST_ROOTS]].map(questionsOf)
    expect(textOf(await call('ask', { rounds }))).toMatch(/Zoë.+Bern.+file:/)
    expect(textOf(await call('whoami'))).toContain('"era":"modern"')
    for (const name of ['log', 'refuse']) await call(name)

    const { taskId } = await call('job', { questions: [FORM.question] })
    async function reach(status) {
      const get = async () => (await request('tasks/get', { taskId })).result
      await until(async () => expect((await get()).status).toBe(status))
      return get()
    }
    const [key] = Object.keys((await reach('input_required')).inputRequests)
    await request('tasks/update', { taskId, inputResponses: { [key]: FORM.answer } })
    expect(textOf((await reach('completed')).result)).toContain('Zoë')
  },
}

/**
 * Each server has a `command` for a scratch folder, and `use` makes its own Calls. `settle` waits
 * for what it does by itself after the handshake.
 */
export const SERVERS = { everything, filesystem, memory, app, python, modern }
