import { expect } from 'vitest'
import { waitFor } from '../../support/waiting.ts'
import { CANCELLED, expectOneCall, expectRecordedRounds, valueOf } from '../support/expectations.ts'
import { FORM, prepareAnswers, questionsOf, SAMPLE } from '../support/questions.ts'

/** A Source endpoint shows a server of the client's era as it is, which refuses such a client. */
const standsIn = ({ endpoint, clientEra, serverEra }) =>
  endpoint === 'combined' || clientEra !== serverEra

export const TASKS = [
  {
    name: 'an MCP task is followed to its result',
    async run(route) {
      const task = await route.client.startTask(route.named('job'), {})
      expect(route.peer.taskIds.includes(task.taskId)).toBe(route.endpoint === 'none')
      expect(valueOf(await task.result())).toEqual([])
      expect(await task.status()).toBe('completed')
      await expectOneCall(route, 'job')
    },
  },

  {
    name: 'an MCP task asks its questions',
    async run(route) {
      const expectAnswers = prepareAnswers(route.client, [FORM, SAMPLE])
      const questions = questionsOf([FORM, SAMPLE])
      const task = await route.client.startTask(route.named('job'), { questions })
      expectAnswers(valueOf(await task.result()))
      await expectOneCall(route, 'job')
      await expectRecordedRounds(route, [FORM, SAMPLE])
    },
  },

  {
    name: 'an MCP task whose result is an error has the status that the client’s era gives it',
    async run(route) {
      const task = await route.client.startTask(route.named('job'), { ending: 'error' })
      expect(await task.result()).toMatchObject({ isError: true, content: [{ text: '[]' }] })
      expect(await task.status()).toBe(route.clientEra === 'legacy' ? 'failed' : 'completed')
      await expectOneCall(route, 'job', { outcome: 'failed', reason: 'tool_error' })
    },
  },

  {
    // The 2.x SDK has no way yet to listen for a task, which is how a modern client would hear.
    name: 'the client hears that an MCP task has ended, and finds it in the list',
    when: ({ clientEra }) => clientEra === 'legacy',
    async run({ client, named }) {
      const { taskId } = await client.startTask(named('job'), {})
      const ended = expect.objectContaining({ taskId, status: 'completed' })
      await waitFor(() => expect(client.heard('tasks/status')).toContainEqual(ended))
      expect((await client.sdk.experimental.tasks.listTasks()).tasks).toContainEqual(ended)
    },
  },

  {
    name: 'an MCP task is cancelled',
    async run(route) {
      const task = await route.client.startTask(route.named('job'), { ending: 'never' })
      expect(await task.status()).toBe('working')
      await task.cancel()
      await waitFor(async () => expect(await task.status()).toBe('cancelled'))
      await expectOneCall(route, 'job', CANCELLED)
    },
  },

  {
    name: 'an MCP task that the client never looks at again gets the Outcome of its result',
    when: ({ endpoint }) => endpoint !== 'none',
    async run(route) {
      await route.client.startTask(route.named('job'), {})
      await expectOneCall(route, 'job')
    },
  },

  {
    name: 'a client that cannot follow an MCP task gets its questions and its result',
    when: standsIn,
    async run(route) {
      const client = await route.plainClient()
      const expectAnswers = prepareAnswers(client, [FORM])
      expectAnswers(valueOf(await client.call(route.named('job'), { questions: [FORM.question] })))
      await expectOneCall(route, 'job')
    },
  },

  {
    name: 'a client that cannot follow an MCP task cancels it by cancelling its Call',
    when: standsIn,
    async run(route) {
      const client = await route.plainClient()
      const cancel = new AbortController()
      const values = { questions: [FORM.question], ending: 'never' }
      prepareAnswers(client, [FORM])
      const call = client.call(route.named('job'), values, { signal: cancel.signal })
      // Once the server has its answer, the task is surely known to Toolwatch.
      await Promise.race([call, waitFor(() => expect(route.peer.isWaiting).toBe(true))])
      cancel.abort()
      await expect(call).rejects.toThrow(/aborted/)
      await expectOneCall(route, 'job', CANCELLED)
    },
  },
]
