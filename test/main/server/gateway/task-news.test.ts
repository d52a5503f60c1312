import { expect, test } from 'vitest'
import { SECOND } from '../../../../src/shared/time.ts'
import { CAN_ANSWER } from '../../../support/mcp-server/asking.ts'
import { DONE, QUESTION, withPuppet, WORK } from './puppet.ts'

const FOLLOWS_TASKS = { ...CAN_ANSWER, extensions: { 'io.modelcontextprotocol/tasks': {} } }
const WORKING = { taskId: 'theirs', status: 'working', pollIntervalMs: SECOND }

/** The next news of a task that has this status. The same news may come more than once. */
async function heard(listening, status) {
  for (;;) {
    const { method, params } = await listening.next()
    expect(method).toBe('notifications/tasks')
    if (params.status === status) return params
  }
}

async function listenTo(client, taskId) {
  const listening = client.start('subscriptions/listen', { notifications: { taskIds: [taskId] } })
  return { listening, honoured: (await listening.next()).params.notifications }
}

test('a modern client that listens hears a modern server’s task ask and end', async () => {
  const results = {
    'tools/call': () => ({ resultType: 'task', ...WORKING }),
    'tasks/update': () => ({}),
  }
  const { engine, modern, next, ended } = await withPuppet('modern', { results })
  const client = modern(FOLLOWS_TASKS)
  const { taskId } = (await client.request('tools/call', WORK)).result
  const { listening, honoured } = await listenTo(client, taskId)
  expect(honoured).toEqual({ taskIds: [taskId] })

  const inputRequests = { sure: QUESTION }
  ;(await next('tasks/get')).answer({ ...WORKING, status: 'input_required', inputRequests })
  const asking = await heard(listening, 'input_required')
  expect(asking.taskId).toBe(taskId)
  expect(Object.values(asking.inputRequests)).toEqual([QUESTION])

  const [key] = Object.keys(asking.inputRequests)
  await client.request('tasks/update', { taskId, inputResponses: { [key]: { action: 'accept' } } })
  expect((await next('tasks/update')).params.inputResponses).toEqual({ sure: { action: 'accept' } })
  await engine.clock.advance(SECOND)
  ;(await next('tasks/get')).answer({ ...WORKING, status: 'completed', result: DONE })
  expect(await heard(listening, 'completed')).toMatchObject({ taskId, result: DONE })
  expect((await ended()).outcome).toBe('succeeded')
})

test('a client cannot listen to a task by the server’s own id', async () => {
  const results = { 'tools/call': () => ({ resultType: 'task', ...WORKING }) }
  const { modern } = await withPuppet('modern', { results })
  const client = modern(FOLLOWS_TASKS)
  await client.request('tools/call', WORK)
  expect((await listenTo(client, 'theirs')).honoured).toEqual({})
})

test('a modern client that listens hears a legacy server’s task end', async () => {
  const capabilities = { tasks: { requests: { tools: { call: {} } } } }
  const results = {
    'tools/call': () => ({ task: WORKING }),
    'tasks/get': () => WORKING,
  }
  const execution = { taskSupport: 'required' }
  const { modern, next } = await withPuppet('legacy', { capabilities, results, execution })
  const client = modern(FOLLOWS_TASKS)
  const { taskId } = (await client.request('tools/call', WORK)).result
  const { listening } = await listenTo(client, taskId)
  ;(await next('tasks/result')).answer(DONE)
  expect(await heard(listening, 'completed')).toMatchObject({ taskId, result: DONE })
})
