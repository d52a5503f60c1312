import { expect, test } from 'vitest'
import { gatewayWithServer } from '../../../../support/gateway.ts'

test.each(['2025-11-25', '2026-07-28'])(
  'a Check finds the new instructions of a %s server that keeps no session',
  async (revision) => {
    const options = { revision, instructions: 'Be brief.' }
    const { engine } = await gatewayWithServer(options, { contract: 'extended' })
    options.instructions = 'Be kind.'
    await engine.invoke('sources.check', { source: 'Up' })
    const { items } = await engine.invoke('history.diff', { source: 'Up' })
    expect(items).toMatchObject([{ type: 'instructions', kind: 'changed' }])
  },
)
