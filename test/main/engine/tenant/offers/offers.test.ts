import fc from 'fast-check'
import { expect, test } from 'vitest'
import { testEngine } from '../../../../support/engine.ts'
import { addServer, gatewayWithServer, serveGateway } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

test('a name that an Agent was given reaches the same Tool after a rename and a restart', async () => {
  const { engine, server, agent, gateway } = await gatewayWithServer({ tools: [tool('search')] })
  expect(await gateway.names()).toEqual(['mcp_search'])
  const rival = await addServer(engine, 'Rival', { tools: [tool('search')] })
  await engine.invoke('agents.assign', { agent: 'Bot', sources: ['Rival'] })
  const restarted = await serveGateway(await engine.restart(), agent.token)

  await restarted.call('mcp_search')
  await restarted.call('mcp_rival_search')
  expect([server.calls.length, rival.calls.length]).toEqual([1, 1])
})

test('Sources and Tools whose names run together stay apart', async () => {
  const engine = testEngine()
  const servers = [
    await addServer(engine, 'acme_', { tools: [tool('status')] }),
    await addServer(engine, 'acme', { tools: [tool('_status')] }),
  ]
  const { token } = await engine.invoke('agents.add', { name: 'Bot', sources: ['acme', 'acme_'] })
  const gateway = await serveGateway(engine, token)
  for (const name of await gateway.names()) await gateway.call(name)
  expect(servers.map(({ calls }) => calls.map(({ name }) => name))).toEqual([
    ['status'],
    ['_status'],
  ])
})

test('no sequence of catalog changes sends a name to a Tool that it was not listed for', async () => {
  const natives = fc.uniqueArray(fc.constantFrom('get', 'Get', 'a_get', 'b_get', 'put'), {
    maxLength: 3,
  })
  const which = fc.nat(1)
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ which, natives }) },
    { weight: 2, arbitrary: fc.record({ which, rename: fc.constantFrom('a', 'b', 'c') }) },
    { weight: 3, arbitrary: fc.constant({ list: true }) },
    { weight: 1, arbitrary: fc.constant({ restart: true }) },
  )
  let reached = 0

  for (const steps of fc.sample(fc.array(step, { minLength: 15, maxLength: 20 }), {
    seed: 3,
    numRuns: 9,
  })) {
    let engine = testEngine()
    const servers = [
      await addServer(engine, 'a', { tools: [] }),
      await addServer(engine, 'b', { tools: [] }),
    ]
    const { token } = await engine.invoke('agents.add', { name: 'Bot', sources: ['a', 'b'] })
    let gateway = await serveGateway(engine, token)
    /** Each name, and the Tool that it was last listed for. A description says whose it is. */
    const listed = new Map()

    for (const { which: at, natives: names, rename, list, restart } of steps) {
      const source = servers[at]?.source.source_id
      if (names) {
        servers[at].setTools(names.map((name) => tool(name, { description: `${at} ${name}` })))
        await engine.invoke('sources.check', { source })
      }
      if (rename) await engine.dispatch('sources.update', { source, name: rename })
      if (restart) gateway = await serveGateway((engine = await engine.restart()), token)
      if (list)
        for (const one of (await gateway.request('tools/list')).result.tools)
          listed.set(one.name, one.description)

      for (const [name, meant] of listed) {
        await gateway.call(name)
        const ran = servers.flatMap(({ calls }, index) =>
          calls.splice(0).map((call) => `${index} ${call.name}`),
        )
        expect([[], [meant]]).toContainEqual(ran)
        reached += ran.length
      }
    }
  }
  expect(reached).toBeGreaterThan(100)
})
