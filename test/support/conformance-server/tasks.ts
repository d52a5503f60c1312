import { setTimeout } from 'node:timers/promises'
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks'
import { z } from 'zod'
import { addTool, said } from './content.ts'
import { converse, form, NAME } from './questions.ts'

/** The Tools of the suite's scenarios for the tasks extension, which no revision requires. */
export function addTasks(server, tasks) {
  async function start(context, work) {
    const created = await tasks.create(context, { pollIntervalMs: 50 })
    const task = tasks.store.handle(created.taskId)
    work(task).catch((error) => {
      if (!task.signal.aborted) throw error
    })
    return created
  }
  const asking = (questions) => async (task) =>
    task.complete(said(JSON.stringify(await task.requireInput(questions))))
  const confirm = form({ confirm: { type: 'boolean' } })

  const works = {
    failing_job: (task) => task.complete({ ...said('It failed'), isError: true }),
    protocol_error_job: (task) => task.fail({ code: -32603, message: 'It broke' }),
    confirm_delete: asking({ confirm }),
    multi_input: asking({ name: NAME, confirm }),
  }
  for (const [name, work] of Object.entries(works)) {
    addTool(server, name, (_, context) => start(context, work))
  }
  addTool(server, 'greet', ({ name }) => said(`Hello, ${name}!`), z.object({ name: z.string() }))
  addTool(
    server,
    'slow_compute',
    ({ seconds }, context) => {
      if (!declaresTasksExtension(context)) return said('Computed')
      return start(context, async (task) => {
        // The suite asks for a second or two to see a task end, and for more to cancel one.
        await setTimeout(seconds > 2 ? seconds * 1000 : 0, undefined, { signal: task.signal })
        await task.complete(said('Computed'))
      })
    },
    z.object({ seconds: z.number().default(0) }),
  )
  addTool(server, 'test_tool_with_task', (_, context) =>
    converse(context, [{ user_name: NAME }], (answers) =>
      start(context, (task) => task.complete(said(answers))),
    ),
  )
}
