import { realpathSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { answeringClient, EVERYTHING_TARGET } from '../support/answering-client.ts'
import { testCli } from '../support/cli.ts'
import { testRuntime } from '../support/runtime.ts'

test("calls shows a bridge's client and folder, its reads, and a Call's questions", async () => {
  const cli = testCli()
  onTestFinished(cli.close)
  const { invoke } = await testRuntime({ home: cli.home })
  await invoke('sources.add', { name: 'Demo', target: EVERYTHING_TARGET })
  const { token } = await invoke('agents.add', { name: 'Bot', sources: ['Demo'] })
  const folder = join(realpathSync(cli.scratch), 'shop')
  const answer = Promise.withResolvers()
  const elicit = () => answer.promise
  const client = await answeringClient({ env: cli.env, token, source: 'Demo', folder, elicit })
  onTestFinished(() => client.close())

  await client.getPrompt({ name: 'simple-prompt' })
  const asking = client.callTool({ name: 'trigger-elicitation-request', arguments: {} })
  const newest = async () => (await invoke('calls.list', {})).calls[0]
  await expect.poll(newest).toMatchObject({ waiting: true })
  expect((await cli.run(['calls'])).stdout.split('\n').slice(1)).toEqual([
    expect.stringMatching(/Bot +editor 2\.1\.3 +shop +Demo .* awaiting answer/),
    expect.stringMatching(/shop +Demo +\(prompt\) simple-prompt .* succeeded/),
  ])
  answer.resolve({ action: 'accept', content: { name: 'Ada\u001b[31m' } })
  await asking

  const { id, task_id } = await newest()
  expect((await cli.run(['calls', 'show', id])).stdout).toMatch(
    /Question 1 +Asked the user\. Accepted after .*\nServer +Please .*\nClient +String: Ada\n/s,
  )
  expect(await cli.ok('calls', 'show', id)).toMatchObject({
    outcome: 'succeeded',
    session: { client_name: 'editor', client_version: '2.1.3', folder },
    rounds: [{ method: 'elicitation/create', state: 'answered', answer: { action: 'accept' } }],
  })
  const { calls: reads } = await cli.ok('calls', '--kind', 'prompt')
  expect(reads).toMatchObject([{ read_name: 'simple-prompt', task_id }])
  const { stdout } = await cli.run(['calls', 'show', reads[0].id])
  expect(stdout).toMatch(/Prompt +simple-prompt/)
  expect(stdout).not.toContain('Effect')
})
