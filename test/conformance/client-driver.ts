import { expect } from 'vitest'
import { z } from 'zod'
import { systemClock } from '../../src/main/engine/base/clock.ts'
import { connectClient } from '../relay/support/clients.ts'
import { testEngine } from '../support/engine.ts'
import { serveGateway } from '../support/gateway.ts'
import { waitFor } from '../support/waiting.ts'

const source = 'server'
const METADATA_DOCUMENT = 'https://conformance-test.local/client-metadata.json'

function authFor(scenario, { client_id, client_secret }) {
  if (!scenario.startsWith('auth/')) return { mode: 'none' }
  if (scenario === 'auth/basic-cimd') return { mode: 'oauth', client_id: METADATA_DOCUMENT }
  const grant = scenario.includes('client-credentials')
    ? 'client_credentials'
    : 'authorization_code'
  return { mode: 'oauth', grant, client_id, client_secret }
}

async function callsFor(scenario, context, invoke) {
  if (context.toolCalls) return context.toolCalls
  const { tools } = await invoke('tools.list', { source })
  const names = tools.map((tool) => tool.native_tool_name)
  if (scenario !== 'json-schema-2020-12-preservation') {
    return names.map((name) => ({ name, arguments: { a: 1, b: 2 } }))
  }
  const { definition_json } = await invoke('tools.get', {
    source,
    native_tool_name: names.find((name) => !name.includes('echo')),
  })
  const schema = JSON.parse(definition_json).inputSchema
  return [{ name: names.find((name) => name.includes('echo')), arguments: { schema } }]
}

async function callEveryTool(client) {
  client.reply = () => ({ action: 'accept', content: {} })
  for (const { name } of (await client.sdk.listTools()).tools) {
    const result = await client.call(name, {})
    if (result.isError) throw new Error(JSON.stringify(result))
  }
}

/** What an Agent's client does in the scenarios that need one behind Toolwatch. */
const AGENT_PARTS = {
  'elicitation-sep1034-client-defaults': callEveryTool,
  'sep-2322-client-request-state': callEveryTool,
  'sep-2640-client-no-prefetch': ({ sdk }) =>
    sdk.request({ method: 'skills/list' }, z.object({ skills: z.array(z.unknown()).min(1) })),
}

/** Plays the part through the Source's endpoint, with an official client of each era. */
async function playAsAgent(engine, part) {
  for (const era of ['legacy', 'modern']) {
    const { token } = await engine.invoke('agents.add', { name: era, sources: [source] })
    const { url } = await serveGateway(engine, token)
    const client = await connectClient(
      era,
      { url: `${url}/${source}`, headers: { authorization: `Bearer ${token}` } },
      { capabilities: { elicitation: { form: { applyDefaults: true } } } },
    )
    try {
      await part(client)
    } finally {
      await client.sdk.close()
    }
  }
  return 'done'
}

const streamIsOpen = (invoke) =>
  waitFor(async () => {
    const { messages } = await invoke('traffic.list', {})
    expect(messages).toContainEqual(expect.objectContaining({ kind: 'http', http_status: 200 }))
  })

/** What a user would do: add the server, sign in when asked to, and call its Tools. */
export async function playScenario(scenario, url, context) {
  const engine = testEngine({ scheduled: false, clock: systemClock })
  const { invoke, close } = engine

  async function use() {
    const { failure } = await invoke('sources.check', { source })
    if (failure) return failure.fix?.action === 'sign_in' ? 'sign_in' : failure.message
    if (AGENT_PARTS[scenario]) return playAsAgent(engine, AGENT_PARTS[scenario])
    // Its server takes any GET that comes after the Call for that Call's resumption.
    if (scenario === 'sse-retry') await streamIsOpen(invoke)
    for (const call of await callsFor(scenario, context, invoke)) {
      const { reason } = await invoke('calls.run', {
        source,
        tool: call.name,
        arguments_json: JSON.stringify(call.arguments),
      })
      if (reason === 'login_required') return 'sign_in'
    }
    return 'done'
  }

  try {
    const target = { type: 'http', url, auth: authFor(scenario, context) }
    await invoke('sources.add', { name: source, target, contract: 'extended', wait: false })
    let ending = await use()
    for (let signIns = 0; ending === 'sign_in' && signIns < 2; signIns++) {
      await (await fetch((await invoke('oauth.signIn', { source })).authorization_url)).text()
      ending = (await invoke('oauth.status', { source })).error ?? (await use())
    }
    return ending
  } catch (error) {
    return error.message
  } finally {
    await close()
  }
}
