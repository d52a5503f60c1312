import { expect, test } from 'vitest'
import { listedEntries } from '../../../../../src/main/engine/tenant/catalog/items.ts'
import { promptNames } from '../../../../../src/main/engine/tenant/offers/prompt-names.ts'

function tenant(lists) {
  const all = Object.entries(lists).map(([name, prompts]) => ({
    id: name,
    kind: 'mcp',
    name,
    options: { contract: 'extended' },
    listed: listedEntries(
      'prompt',
      prompts.map((it) => JSON.stringify(it)),
    ),
  }))
  const items = new Map(
    all.map((source) => [
      source,
      source.listed.map(({ name, json }) => ({ source, nativeName: name, json })),
    ]),
  )
  const catalog = { itemsOf: (source) => items.get(source) }
  return { all, names: () => promptNames(catalog, { all: () => all }) }
}

test('prompts get model names, which follow their Source’s name and contract', () => {
  const { all, names } = tenant({
    A: [{ name: 'codeReview' }, { name: 'plan' }],
    B: [{ name: 'plan' }],
  })
  const first = names()
  expect([...first.byName.keys()]).toEqual(['mcp_code_review', 'mcp_a_plan', 'mcp_b_plan'])
  expect(first.byName.get('mcp_code_review')).toMatchObject({
    source: all[0],
    nativeName: 'codeReview',
  })
  expect(names()).toBe(first)
  all[1].name = 'C'
  expect(names().byName.get('mcp_c_plan').source).toBe(all[1])
  all[1].options.contract = 'strict'
  expect([...names().byName.keys()]).toEqual(['mcp_code_review', 'mcp_plan'])
})

test('a prompt that would break a client’s list is repaired or left out', () => {
  const { names } = tenant({
    A: [{ name: 'a', arguments: null }, { name: 'a' }, { name: 'b', arguments: [{}] }, {}],
  })
  expect([...names().byName].map(([name, { json }]) => [name, json])).toEqual([
    ['mcp_a', '{"name":"a"}'],
  ])
})
