import { expect, test } from 'vitest'
import { count, LEGACY, MODERN, overHttp, overStdio } from './support.ts'

const extended = { contract: 'extended' }

test('a pinned legacy revision is asked for at once, and another in the answer is refused', async () => {
  const same = await overHttp({ revision: '2025-03-26' }, { ...extended, revision: '2025-03-26' })
  expect((await same.upstream.greet()).revision).toBe('2025-03-26')
  expect(count(same.server, 'server/discover')).toBe(0)

  const other = await overHttp({ revision: '2025-03-26' }, { ...extended, revision: LEGACY })
  expect((await other.failure()).message).toContain(`for MCP ${LEGACY}, and offered 2025-03-26`)
  expect(count(other.server, 'notifications/initialized')).toBe(0)
})

test.each([
  [MODERN, LEGACY, 'initialize'],
  [LEGACY, MODERN, 'server/discover'],
])('pinned to %s, a server of %s never gets %s', async (revision, spoken, method) => {
  const { server, failure } = await overHttp({ revision: spoken }, { ...extended, revision })
  expect((await failure()).message).toContain(`MCP ${revision}`)
  expect(count(server, method)).toBe(0)
})

test('a command that exits on the pinned handshake is not started again for the other era', async () => {
  const { failure } = overStdio({ exitOnDiscover: true }, { ...extended, revision: MODERN })
  expect((await failure()).message).toContain('exited')
})
