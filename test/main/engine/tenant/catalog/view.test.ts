import { expect, test } from 'vitest'
import { MINUTE } from '../../../../../src/shared/time.ts'
import { gatewayWithServer } from '../../../../support/gateway.ts'
import { tool } from '../../../../support/mcp-server/index.ts'

test('a Tool is active only while it can be offered, and is found under its state', async () => {
  const { engine, server } = await gatewayWithServer(
    { tools: [tool('a')] },
    { review_changes: true },
    { scheduled: false },
  )
  const change = (operation, more) => engine.invoke(operation, { source: 'Up', ...more })
  async function expectState(state) {
    const listed = async (filter) => (await engine.invoke('tools.list', filter)).tools
    expect(await listed({ state })).toMatchObject([{ state }])
    const active = state === 'active' ? 1 : 0
    expect(await listed({ state: 'active' })).toHaveLength(active)
    expect(await listed({ agent: 'Bot' })).toHaveLength(active)
  }

  await expectState('active')
  server.setTools([tool('a', { description: 'Changed' })])
  await change('sources.check')
  await expectState('awaiting_review')
  await change('sources.approve')
  engine.clock.jump(7 * MINUTE)
  await expectState('expired')
  await change('sources.check')
  await change('sources.update', { calls_allowed: false })
  await expectState('blocking')
  await change('sources.update', { enabled: false })
  await expectState('disabled')
  await change('sources.remove')
  await expectState('deleted')
})
