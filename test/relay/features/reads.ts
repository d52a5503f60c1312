import { expect } from 'vitest'
import { expectRecordedRounds, expectRecords, SUCCEEDED } from '../support/expectations.ts'
import { FORM, prepareAnswers } from '../support/questions.ts'

const CITY = { city: 'Zürich' }

async function getTrip({ client, named }) {
  const { messages } = await client.sdk.getPrompt({ name: named('trip'), arguments: CITY })
  return JSON.parse(messages[0].content.text)
}

async function read({ client, peer }, path) {
  const uri = peer.uri(path)
  const { contents } = await client.sdk.readResource({ uri })
  expect(contents).toMatchObject([{ uri }])
  return JSON.parse(contents[0].text)
}

const READS_THAT_ASK = {
  prompt: async (route) => (await getTrip(route)).answers,
  resource: (route) => read(route, 'guarded'),
}

async function answerRead(route, get) {
  await route.client.sdk.listResources()
  route.peer.guard = [[FORM.question]]
  const expectAnswers = prepareAnswers(route.client, [FORM])
  expectAnswers(await get(route))
  expect(route.peer.events).toEqual(['started', 'finished'])
  await expectRecords(route, [SUCCEEDED])
  await expectRecordedRounds(route, [FORM])
}

export const READS = [
  {
    name: 'the client gets the server’s instructions',
    async run({ client, peer, endpoint }) {
      if (endpoint === 'combined') {
        expect(client.sdk.getInstructions()).toContain(peer.instructions)
        return
      }
      expect(client.sdk.getInstructions()).toBe(peer.instructions)
      expect(client.sdk.getServerVersion()).toEqual(peer.info)
    },
  },

  {
    name: 'a prompt is listed and got',
    async run(route) {
      expect((await route.client.sdk.listPrompts()).prompts).toContainEqual({
        name: route.named('trip'),
        description: 'It is called trip.',
        arguments: [{ name: 'city', required: true }],
      })
      expect(await getTrip(route)).toEqual({ name: 'trip', values: CITY, answers: [] })
      expect(route.peer.events).toEqual(['started', 'finished'])
      await expectRecords(route, [{ kind: 'prompt', read_name: 'trip', ...SUCCEEDED }])
    },
  },

  {
    name: 'resources and templates are listed and read',
    async run(route) {
      const { sdk } = route.client
      const { uri } = route.peer
      expect((await sdk.listResources()).resources).toContainEqual({
        name: 'first',
        uri: uri('first'),
      })
      expect((await sdk.listResourceTemplates()).resourceTemplates).toContainEqual({
        name: 'note',
        uriTemplate: uri('notes/{id}'),
      })
      const paths = ['first', 'notes/7']
      for (const path of paths) expect(await read(route, path)).toBe(uri(path))
      expect(route.peer.events).toEqual(['started', 'started'])
      await expectRecords(
        route,
        paths.map((path) => ({ kind: 'resource', read_name: uri(path), ...SUCCEEDED })),
      )
    },
  },

  ...Object.entries(READS_THAT_ASK).map(([what, get]) => ({
    name: `a ${what} asks a question before it is given`,
    run: (route) => answerRead(route, get),
  })),

  {
    name: 'a missing resource is an error that the client’s era allows',
    async run(route) {
      await route.client.sdk.listResourceTemplates()
      const { code, data } = await read(route, 'notes/missing').catch((error) => error)
      const bothLegacy = route.clientEra === 'legacy' && route.serverEra === 'legacy'
      const allowed = route.clientEra === 'modern' ? [-32602] : [-32002, -32602]
      expect(code).toBeOneOf(bothLegacy ? [-32002] : allowed)
      expect(data).toEqual({ uri: route.peer.uri('notes/missing') })
    },
  },

  {
    name: 'the arguments of a prompt and of a template are completed',
    async run({ client, named, peer }) {
      await client.sdk.listResourceTemplates()
      const template = peer.uri('notes/{id}')
      const context = { arguments: { country: 'CH' } }
      for (const [ref, native] of [
        [{ type: 'ref/prompt', name: named('trip') }, 'trip'],
        [{ type: 'ref/resource', uri: template }, template],
      ]) {
        const argument = { name: 'city', value: 'Zü' }
        expect((await client.sdk.complete({ ref, argument, context })).completion).toEqual({
          values: [peer.name, native, 'Zü', JSON.stringify(context)],
          total: 40,
          hasMore: true,
        })
      }
    },
  },

  {
    name: 'a JSON-RPC error keeps its data',
    async run(route) {
      const ending = await route.client.call(route.named('refuse')).catch((error) => error)
      if (route.endpoint === 'combined') {
        expect(ending.isError).toBe(true)
        expect(JSON.stringify(ending)).toMatch(/retryAfter.+midnight/)
      } else {
        expect(ending).toMatchObject({ code: -31000, data: { retryAfter: 'midnight' } })
        expect(ending.message).toMatch(/^(MCP error -31000: )?Over quota$/)
      }
      expect(route.peer.events).toEqual(['started'])
      await expectRecords(route, [{ outcome: 'failed', reason: 'protocol_error' }])
    },
  },
]
