import { expect } from 'vitest'
import { waitFor } from '../../support/waiting.ts'
import { CLIENT_INFO, EVERYTHING, ROOTS } from '../support/clients.ts'
import {
  expectOneCall,
  expectRecordedRounds,
  expectRecords,
  SUCCEEDED,
  valueOf,
} from '../support/expectations.ts'
import {
  DECLINED_FORM,
  FORM,
  LIST_ROOTS,
  prepareAnswers,
  questionsOf,
  SAMPLE,
  SAMPLE_WITH_TOOLS,
  VISIT,
} from '../support/questions.ts'
import { SIGN_IN } from '../support/surface.ts'

const fromLegacyServer = ({ serverEra }) => serverEra === 'legacy'
const bothLegacy = (way) => fromLegacyServer(way) && way.clientEra === 'legacy'

const ROUNDS = {
  'a form is filled in': [[FORM]],
  'a form is declined': [[DECLINED_FORM]],
  'a URL is visited': [[VISIT]],
  'a model is sampled': [[SAMPLE]],
  'a model is sampled with tools': [[SAMPLE_WITH_TOOLS]],
  'roots are listed': [[LIST_ROOTS]],
  'three questions are asked in turn': [[FORM], [SAMPLE], [DECLINED_FORM]],
  'three questions are asked at once': [[FORM, SAMPLE, LIST_ROOTS]],
}

export const QUESTIONS = [
  {
    name: 'the server is told the capabilities of the client, and no others',
    async run({ client, plainClient, named, endpoint }) {
      const told = valueOf(await client.call(named('whoami')))
      expect(told.capabilities).toMatchObject(EVERYTHING)
      if (endpoint !== 'combined') expect(told.info).toEqual(CLIENT_INFO)

      const { capabilities } = valueOf(await (await plainClient()).call(named('whoami')))
      const { elicitation, sampling, roots } = capabilities
      expect({ elicitation, sampling, roots }).toEqual({ elicitation: { form: {} } })
    },
  },

  ...Object.entries(ROUNDS).map(([what, rounds]) => ({
    name: `${what} within one Call`,
    async run(route) {
      const expectAnswers = prepareAnswers(route.client, rounds.flat())
      const values = { rounds: rounds.map(questionsOf) }
      expectAnswers(valueOf(await route.client.call(route.named('ask'), values)))
      await expectOneCall(route, 'ask')
      await expectRecordedRounds(route, rounds.flat())
    },
  })),

  {
    name: 'two Calls that ask at the same time each get their own answer',
    async run(route) {
      const { client, named, peer } = route
      const bothAsked = Promise.withResolvers()
      client.reply = async ({ params }) => {
        if (client.asked.length === 2) bothAsked.resolve()
        await bothAsked.promise
        return (params.message === FORM.question.params.message ? FORM : DECLINED_FORM).answer
      }
      const results = await Promise.all(
        [FORM, DECLINED_FORM].map((it) => client.call(named('ask'), { rounds: [[it.question]] })),
      )
      expect(results.map(valueOf)).toMatchObject([[FORM.answer], [DECLINED_FORM.answer]])
      expect(peer.events).toEqual(['started', 'started', 'finished', 'finished'])
      await expectRecords(route, [SUCCEEDED, SUCCEEDED])
    },
  },

  {
    name: 'the client hears that a visit to a URL is complete',
    when: bothLegacy,
    async run({ client, named, peer }) {
      prepareAnswers(client, [VISIT])
      await client.call(named('ask'), { rounds: [[VISIT.question]] })
      await peer.caller.createElicitationCompletionNotifier(SIGN_IN.elicitationId)()
      const [{ params }] = client.asked
      await waitFor(() =>
        expect(client.heard('elicitation/complete')).toEqual([
          { elicitationId: params.elicitationId },
        ]),
      )
    },
  },

  {
    name: 'a Call that fails for want of a visit to a URL tells the client where to go',
    when: fromLegacyServer,
    async run({ client, named, peer, clientEra, endpoint }) {
      client.reply = () => {
        peer.isSignedIn = true
        return VISIT.answer
      }
      const ending = await client.call(named('guarded')).catch((error) => error)
      if (clientEra === 'legacy' && endpoint !== 'combined') {
        expect(ending).toMatchObject({ code: -32042, data: { elicitations: [SIGN_IN] } })
      }
      if (clientEra === 'modern') expect(ending.code).not.toBe(-32042)
      expect(JSON.stringify([client.asked, ending.data, ending.content])).toContain(SIGN_IN.url)

      peer.isSignedIn = true
      if (client.asked.length === 0) await client.call(named('guarded'))
      expect(peer.events.filter((event) => event === 'finished')).toHaveLength(1)
    },
  },

  {
    name: 'roots that are asked for outside any Call arrive',
    when: fromLegacyServer,
    async run(route) {
      const { client, named, peer, clientEra } = route
      await client.call(named('whoami'))
      await route.reset()
      peer.askForRoots()
      // A modern client can be asked only within a Call, and a legacy one must not need any.
      if (clientEra === 'legacy') expect(await peer.roots).toEqual({ roots: ROOTS })
      expect(valueOf(await client.call(named('roots')))).toEqual({ roots: ROOTS })
      expect(peer.events).toEqual(['started'])
      await expectRecords(route, [SUCCEEDED])
    },
  },

  {
    // Over HTTP a server cannot ask until its client has opened a stream.
    name: 'roots that are asked for straight after the handshake arrive',
    when: (way) => fromLegacyServer(way) && way.serverSide === 'stdio',
    async run({ connect, named, peer }) {
      Object.assign(peer, { asksAtStart: true, roots: undefined })
      const client = await connect()
      expect(valueOf(await client.call(named('roots')))).toEqual({ roots: ROOTS })
      expect(peer.events).toEqual(['started'])
    },
  },

  {
    name: 'the server hears that the roots changed, and gets the new ones',
    when: bothLegacy,
    async run({ client, named, peer }) {
      const changed = { roots: [{ uri: 'file:///projects/other' }] }
      await client.call(named('whoami'))
      client.reply = () => changed
      await client.sdk.sendRootsListChanged()
      await waitFor(async () => expect(await peer.roots).toEqual(changed))
    },
  },

  {
    name: 'roots that changed are the ones that the next Call gets',
    async run({ client, named, clientEra }) {
      const values = { rounds: [[LIST_ROOTS.question]] }
      expect(valueOf(await client.call(named('ask'), values))).toMatchObject([{ roots: ROOTS }])
      const changed = { roots: [{ uri: 'file:///projects/next' }] }
      client.reply = () => changed
      if (clientEra === 'legacy') await client.sdk.sendRootsListChanged()
      expect(valueOf(await client.call(named('ask'), values))).toMatchObject([changed])
    },
  },
]
