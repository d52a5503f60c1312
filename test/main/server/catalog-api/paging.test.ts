import { expect, test, vi } from 'vitest'
import { firstAfter, sortedBy } from '../../../../src/main/server/catalog-api/order.ts'
import { addServer } from '../../../support/gateway.ts'
import { tool } from '../../../support/mcp-server/index.ts'
import { testRuntime } from '../../../support/runtime.ts'
import { apiCaller } from './caller.ts'

const named = (prefix, count) => Array.from({ length: count }, (_, at) => tool(`t${at}_${prefix}`))

test('paging through 20,000 Tools while catalogs change neither repeats nor skips one that stayed', async () => {
  const runtime = await testRuntime()
  const steady = ['a', 'b', 'c', 'd', 'e'].map((name) => [name, named(name, 3980)])
  for (const [name, tools] of steady) await addServer(runtime, name, { tools })
  const kept = named('kept', 100)
  const changing = await addServer(runtime, 'changing', { tools: kept })
  const sources = [...steady.map(([name]) => name), 'changing']
  const agent = await runtime.invoke('agents.add', { name: 'Bot', sources })
  const api = await apiCaller(runtime)
  const stayed = [...steady.flatMap(([, tools]) => tools), ...kept].map(({ name }) => name).sort()
  expect(stayed).toHaveLength(20_000)

  let round = 0
  async function change(seen) {
    if (seen.length % 5000 !== 0) return
    round++
    changing.setTools([...kept, ...named(`passing${round}`, 300 * (round % 3))])
    await runtime.invoke('sources.update', {
      source: changing.source.source_id,
      name: `${round % 2 ? 'z' : '0'} changing`,
    })
  }

  for (const route of [
    '/tool-sources/tools?',
    `/agents/${agent.id}/tools?order_by_name=native&`,
    `/agents/${agent.id}/tools?order_by_name=model&`,
  ]) {
    const names = (await api.all(`${route}limit=500`, change)).map((one) => one.native_tool_name)
    expect(
      names
        .filter((name) => !name.includes('passing'))
        .sort()
        .join(),
    ).toBe(stayed.join())
  }
  expect(round).toBeGreaterThanOrEqual(9)
  expect((await api.get('/tool-sources/tools')).body.tools).toHaveLength(100)
}, 120_000)

test('finding a page reads as few items at the end of a list as at its start', () => {
  const sorted = sortedBy(
    Array.from({ length: 20_000 }, (_, at) => String(at).padStart(5, '0')),
    (item) => [item],
  )
  const get = vi.fn<typeof Reflect.get>(Reflect.get)
  const watched = new Proxy(sorted, { get })
  for (const [after, next] of [
    ['00000', 1],
    ['10000 is gone', 10_001],
    ['19998', 19_999],
  ]) {
    get.mockClear()
    expect(firstAfter(watched, [after])).toBe(next)
    expect(get.mock.calls.length).toBeLessThanOrEqual(16)
  }
})
