import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks'
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport as OldStdioTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import { StreamableHTTPClientTransport as OldHttpTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import {
  CallToolResultSchema,
  CreateMessageRequestSchema,
  ElicitRequestSchema,
  ListRootsRequestSchema,
} from '@modelcontextprotocol/sdk/types.js'

export const CLIENT_INFO = { name: 'relay-client', version: '4.5.6' }
export const ROOTS = [{ uri: 'file:///projects/caf%C3%A9', name: 'Café' }]
export const EVERYTHING = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} }

const QUESTIONS = {
  elicitation: ElicitRequestSchema,
  sampling: CreateMessageRequestSchema,
  roots: ListRootsRequestSchema,
}

/** The SDK probes its own stdio transport in a second process, and a subclass in place. */
class ProbedInPlace extends StdioClientTransport {}

function transportTo({ url, headers, ...command }, Http, Stdio) {
  return url ? new Http(new URL(url), { requestInit: { headers } }) : new Stdio(command)
}

/** A client on the 1.x SDK, which knows only the revisions up to 2025-11-25. */
function legacyClient(address, { capabilities, followsTasks }, answer) {
  const sdk = new OldClient(CLIENT_INFO, {
    capabilities: {
      ...capabilities,
      ...(capabilities.roots && { roots: { listChanged: true } }),
      ...(followsTasks && { tasks: { list: {}, cancel: {} } }),
    },
  })
  for (const [capability, schema] of Object.entries(QUESTIONS)) {
    if (capabilities[capability]) sdk.setRequestHandler(schema, answer)
  }
  const { tasks } = sdk.experimental
  return {
    sdk,
    transport: transportTo(address, OldHttpTransport, OldStdioTransport),
    // Not `callTool`, which itself refuses a Tool that is listed as needing a task.
    call: (name, values, options) =>
      sdk.request(
        { method: 'tools/call', params: { name, arguments: values } },
        CallToolResultSchema,
        options,
      ),
    async startTask(name, values) {
      // The SDK asks for a task only if the list says that the Tool supports one.
      await sdk.listTools()
      const stream = tasks.callToolStream({ name, arguments: values })
      const { value: first } = await stream.next()
      if (first.type !== 'taskCreated') throw first.error ?? new Error('No task was made')
      const { taskId } = first.task
      return {
        taskId,
        status: async () => (await tasks.getTask(taskId)).status,
        cancel: () => tasks.cancelTask(taskId),
        async result() {
          for await (const { result } of stream) if (result) return result
          return tasks.getTaskResult(taskId, CallToolResultSchema)
        },
      }
    },
    async subscribe(uri) {
      await sdk.subscribeResource({ uri })
      return () => sdk.unsubscribeResource({ uri })
    },
    watchList: () => () => {},
    async callAtLevel(level, name) {
      await sdk.setLoggingLevel(level)
      return this.call(name, {})
    },
  }
}

/** A client on the 2.x SDK, which speaks only 2026-07-28 unless it is given a `mode`. */
function modernClient(address, { capabilities, followsTasks, mode }, answer) {
  const tasks = new TasksClientExtension()
  const sdk = new Client(CLIENT_INFO, {
    capabilities,
    versionNegotiation: { mode: mode ?? { pin: '2026-07-28' } },
    extensions: followsTasks ? [tasks] : [],
  })
  for (const [capability, schema] of Object.entries(QUESTIONS)) {
    if (capabilities[capability]) sdk.setRequestHandler(schema.shape.method.value, answer)
  }

  async function listen(filter) {
    const subscription = await sdk.listen(filter)
    const [wanted, honoured] = [filter, subscription.honoredFilter].map((it) => JSON.stringify(it))
    if (wanted !== honoured) throw new Error(`Asked for ${wanted}, and was promised ${honoured}`)
    return () => subscription.close()
  }

  async function follow(taskId) {
    const answered = new Set()
    const ended = await tasks.waitFor(taskId, {
      async onUpdate({ inputRequests = {} }) {
        for (const [key, question] of Object.entries(inputRequests)) {
          if (answered.has(key)) continue
          answered.add(key)
          await tasks.update(taskId, { [key]: await answer(question) })
        }
      },
    })
    if (!ended.result) throw new Error(`The task ended so: ${JSON.stringify(ended)}`)
    return ended.result
  }

  return {
    sdk,
    transport: transportTo(address, StreamableHTTPClientTransport, ProbedInPlace),
    call: (name, values, options) => sdk.callTool({ name, arguments: values }, options),
    async startTask(name, values) {
      const { task } = await tasks.callTool({ name, arguments: values })
      if (!task) throw new Error('No task was made')
      return {
        taskId: task.taskId,
        status: async () => (await tasks.get(task.taskId)).status,
        cancel: () => tasks.cancel(task.taskId),
        result: () => follow(task.taskId),
      }
    },
    subscribe: (uri) => listen({ resourceSubscriptions: [uri] }),
    watchList: (kind) => listen({ [`${kind}ListChanged`]: true }),
    callAtLevel: (level, name) =>
      sdk.callTool({ name, _meta: { 'io.modelcontextprotocol/logLevel': level } }),
  }
}

/**
 * An official client of that era, connected to a URL or a command, behind one interface. It notes
 * the questions that it is `asked`, answers them with `reply`, and notes the notifications `heard`.
 */
export async function connectClient(era, address, options = {}) {
  const asked = []
  const notifications = []
  const answer = ({ method, params }) => {
    asked.push({ method, params })
    return client.reply({ method, params })
  }
  const make = era === 'legacy' ? legacyClient : modernClient
  const client = Object.assign(make(address, { capabilities: EVERYTHING, ...options }, answer), {
    asked,
    heard: (method) =>
      notifications
        .filter((notification) => notification.method === `notifications/${method}`)
        .map(({ params }) => params),
    reset() {
      asked.length = 0
      notifications.length = 0
      client.reply = () => ({ roots: ROOTS })
    },
  })
  client.reset()
  client.sdk.fallbackNotificationHandler = async (it) => void notifications.push(it)
  await client.sdk.connect(client.transport)
  return client
}
