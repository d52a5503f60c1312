import {
  InMemoryTaskMessageQueue,
  InMemoryTaskStore,
} from '@modelcontextprotocol/sdk/experimental/tasks'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import {
  ClientRequestSchema,
  McpError,
  ResultSchema,
  RootsListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js'
import { CAPABILITIES, handlersOf, LEVELS } from './surface.ts'

const TASKS = { list: {}, cancel: {}, requests: { tools: { call: {} } } }

/** A store that tells the work of a task when the task is cancelled. */
class CancellingStore extends InMemoryTaskStore {
  controllers = new Map()

  async updateTaskStatus(taskId, status, ...rest) {
    await super.updateTaskStatus(taskId, status, ...rest)
    if (status === 'cancelled') this.controllers.get(taskId).abort()
  }
}

/** One session of the test server, on the 1.x SDK, which knows only the revisions up to 2025-11-25. */
export function legacyServer(peer) {
  const store = new CancellingStore()
  const server = new Server(peer.info, {
    capabilities: { ...CAPABILITIES, tasks: TASKS },
    instructions: peer.instructions,
    taskStore: store,
    taskMessageQueue: new InMemoryTaskMessageQueue(),
  })
  const subscribed = new Set()
  let lowestLevel = 'debug'

  async function startTask(params, extra, send, work) {
    if (!params.task) throw new McpError(-32601, 'This Tool runs only as a task')
    const task = await extra.taskStore.createTask({ ttl: 60_000, pollInterval: 10 })
    const { taskId } = task
    const controller = new AbortController()
    store.controllers.set(taskId, controller)
    peer.taskIds.push(taskId)
    async function ask(questions) {
      const answers = await send(questions, { relatedTask: { taskId } })
      await extra.taskStore.updateTaskStatus(taskId, 'working')
      return answers
    }
    work({ ask, signal: controller.signal })
      .then((result) => {
        const status = result?.isError ? 'failed' : 'completed'
        return result && extra.taskStore.storeTaskResult(taskId, status, result)
      })
      .catch((error) => peer.events.push(`broke: ${error.message}`))
    return { task }
  }

  function turnOf(params, extra) {
    const send = (questions, options) =>
      Promise.all(questions.map((question) => extra.sendRequest(question, ResultSchema, options)))
    const notify = (method, values) => extra.sendNotification({ method, params: values })
    return {
      isFirst: true,
      signal: extra.signal,
      client: {
        era: 'legacy',
        info: server.getClientVersion(),
        capabilities: server.getClientCapabilities(),
      },
      async ask(rounds, finish) {
        const answers = []
        for (const questions of rounds) answers.push(...(await send(questions)))
        return finish(answers)
      },
      task: (work) => startTask(params, extra, send, work),
      log: (message) =>
        LEVELS.indexOf(message.level) >= LEVELS.indexOf(lowestLevel) &&
        notify('notifications/message', message),
      progress: (step) =>
        notify('notifications/progress', { ...step, progressToken: params._meta.progressToken }),
    }
  }

  const handlers = {
    ...handlersOf(peer),
    'resources/subscribe': ({ uri }) => void subscribed.add(uri),
    'resources/unsubscribe': ({ uri }) => void subscribed.delete(uri),
    'logging/setLevel': ({ level }) => void (lowestLevel = level),
  }
  for (const schema of ClientRequestSchema.options) {
    const handler = handlers[schema.shape.method.value]
    if (!handler) continue
    server.setRequestHandler(schema, async ({ method, params }, extra) => {
      if (method === 'tools/call') peer.caller = server
      return (await handler(params, turnOf(params, extra))) ?? {}
    })
  }

  const askForRoots = () => peer.askForRoots(server)
  server.setNotificationHandler(RootsListChangedNotificationSchema, askForRoots)
  server.oninitialized = () => peer.asksAtStart && askForRoots()

  const listener = {
    listChanged: (kind) => server.notification({ method: `notifications/${kind}/list_changed` }),
    updated: (uri) => subscribed.has(uri) && server.sendResourceUpdated({ uri }),
  }
  peer.listeners.add(listener)
  server.onclose = () => {
    peer.listeners.delete(listener)
    store.cleanup()
  }
  return server
}
