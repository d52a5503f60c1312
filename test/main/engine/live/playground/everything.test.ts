import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { SAMPLE } from '../../../../relay/support/questions.ts'
import { scratchFolder, testEngine } from '../../../../support/engine.ts'
import { playgroundOf, textOf } from './playground.ts'

const SERVER = import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')

const ARGUMENTS = {
  echo: { message: 'Hello' },
  'get-annotated-message': { messageType: 'success' },
  'get-structured-content': { location: 'Chicago' },
  'get-sum': { a: 1, b: 2 },
  // Its default is a file on the internet.
  'gzip-file-as-resource': { data: 'data:text/plain,Hello' },
  'simulate-research-query': { topic: 'python', ambiguous: true },
  'trigger-long-running-operation': { duration: 0.01, steps: 2 },
  'trigger-sampling-request': { prompt: 'Rain?' },
  'trigger-sampling-request-async': { prompt: 'Rain?' },
  'trigger-url-elicitation': { url: 'https://example.com/never-opened' },
  'args-prompt': { city: 'Bern' },
  'completable-prompt': { department: 'Sales', name: 'Eve' },
  'resource-prompt': { resourceType: 'Text', resourceId: '1' },
}

function answerTo({ method, params_json }) {
  if (method === 'sampling/createMessage') return SAMPLE.answer
  const { mode, requestedSchema } = JSON.parse(params_json)
  if (mode === 'url') return { action: 'accept' }
  const content = requestedSchema.required.map((name) => {
    const { type, oneOf } = requestedSchema.properties[name]
    return [name, type === 'boolean' ? true : (oneOf?.[0].const ?? 'Zoë')]
  })
  return { action: 'accept', content: Object.fromEntries(content) }
}

test('all that server-everything offers can be used', async () => {
  const engine = testEngine()
  const target = { type: 'stdio', command: process.execPath, args: [fileURLToPath(SERVER)] }
  await engine.invoke('sources.add', { name: 'Up', target })
  const { up, state, call, list, read, answer } = playgroundOf(engine)
  const folder = scratchFolder()
  await up('playground.setClient', { roots: [folder] })

  const prompts = await list('prompts')
  const uris = [
    ...(await list('resources')).map(({ uri }) => uri),
    ...(await list('templates')).map(({ uriTemplate }) => uriTemplate.replace(/\{.*\}/, '1')),
  ]
  const reads = await Promise.all([
    ...prompts.map(({ name }) => read('prompts/get', { name, arguments: ARGUMENTS[name] ?? {} })),
    ...uris.map((uri) => read('resources/read', { uri })),
  ])
  expect(reads.map(({ outcome }) => outcome)).toEqual(Array(13).fill('succeeded'))
  const ref = { type: 'ref/prompt', name: 'completable-prompt' }
  const params_json = JSON.stringify({ ref, argument: { name: 'department', value: 'S' } })
  expect((await up('playground.complete', { params_json })).values).toEqual(['Sales', 'Support'])
  await up('playground.subscribe', { uri: uris[0], on: true })

  const names = (await list('tools')).map(({ name }) => name)
  const results = {}
  const running = names.map(async (name) => {
    results[name] = await call(name, ARGUMENTS[name], { ask: true })
  })
  await expect
    .poll(async () => {
      for (const question of (await state()).questions) await answer(question, answerTo(question))
      return names.filter((name) => !results[name])
    })
    .toEqual([])
  await Promise.all(running)
  expect(names).toHaveLength(19)
  expect(Object.values(results).filter(({ outcome }) => outcome !== 'succeeded')).toEqual([])
  for (const [name, text] of Object.entries({
    'get-roots-list': folder.split(/[/\\]/).at(-1),
    'simulate-research-query': 'Clarification',
    'trigger-elicitation-request': 'Zoë',
    'trigger-elicitation-request-async': '[COMPLETED]',
    'trigger-sampling-request': 'm-1',
    'trigger-sampling-request-async': '[COMPLETED]',
  })) {
    expect(textOf(results[name])).toContain(text)
  }
  const { logs, subscriptions } = await state()
  expect(logs).not.toEqual([])
  expect(subscriptions[0].updates).toBeGreaterThan(0)
})
