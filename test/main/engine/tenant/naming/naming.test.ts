import fc from 'fast-check'
import { expect, test } from 'vitest'
import { assignModelNames } from '../../../../../src/main/engine/tenant/naming/index.ts'

const tool = (sourceName, nativeName, kind = 'mcp') => ({
  kind,
  sourceId: `id of ${sourceName}`,
  sourceName,
  nativeName,
})
const names = (...tools) => assignModelNames(tools).map(({ name }) => name)
const suffixed = (stem) => expect.stringMatching(new RegExp(`^${stem}_[0-9a-f]{6}$`))

test.each([
  ['getUser', 'get_user'],
  ['API-get-user', 'api_get_user'],
  ['a.b', 'a_b'],
  ['parseHTMLPage', 'parse_html_page'],
  ['listS3Buckets', 'list_s3_buckets'],
  ['K8s pods', 'k8s_pods'],
  ['GET_USER_2', 'get_user_2'],
  ['créerÉlève', 'creer_eleve'],
  ['Straße Łódź', 'strasse_lodz'],
  ['__private__', 'private'],
  ['検索', 'tool'],
  ['', 'tool'],
])('the native name %j becomes mcp_%s', (native, snake) => {
  expect(assignModelNames([tool('CRM', native)])).toEqual([{ name: `mcp_${snake}`, note: null }])
})

test('a Tool Host’s Tool does not collide with a Connection’s', () => {
  expect(names(tool('A', 'find', 'sdk'), tool('B', 'find'))).toEqual(['sdk_find', 'mcp_find'])
})

test('every member of a collision gets its Source’s name, and a note', () => {
  const note = expect.stringContaining('mcp_search_contacts')
  expect(
    assignModelNames([
      tool('CRM Production', 'search_contacts'),
      tool('CRM Sandbox', 'searchContacts'),
      tool('CRM Sandbox', 'reset'),
    ]),
  ).toEqual([
    { name: 'mcp_crm_production_search_contacts', note },
    { name: 'mcp_crm_sandbox_search_contacts', note },
    { name: 'mcp_reset', note: null },
  ])
})

test('a qualified name that meets a plain one qualifies that Tool too, repeatedly', () => {
  expect(names(tool('a', 'x'), tool('b', 'x'), tool('c', 'a_x'), tool('d', 'c_a_x'))).toEqual([
    'mcp_a_x',
    'mcp_b_x',
    'mcp_c_a_x',
    'mcp_d_c_a_x',
  ])
})

test('Source acme_ with status and Source acme with _status get distinct suffixes', () => {
  const both = names(tool('acme_', 'status'), tool('acme', '_status'))
  expect(both).toEqual([suffixed('mcp_acme_status'), suffixed('mcp_acme_status')])
  expect(both[0]).not.toBe(both[1])
})

test('a suffix grows when the name is already another Tool’s', () => {
  const pair = [tool('a', 'x'), tool('a', 'X')]
  const [first, second] = names(...pair)
  const [grown, same, plain] = names(...pair, tool('b', first.slice('mcp_'.length)))
  expect([grown.slice(0, -1), same, plain]).toEqual([first, second, first])
})

test('a name of 48 characters is kept, and one of 49 is cut and suffixed', () => {
  expect(names(tool('s', 'a'.repeat(44)))).toEqual([`mcp_${'a'.repeat(44)}`])
  expect(assignModelNames([tool('s', 'a'.repeat(45))])).toEqual([
    { name: suffixed(`mcp_${'a'.repeat(37)}`), note: expect.stringContaining('cut to 48') },
  ])
})

test('the Source part is cut first, no more than needed and down to eight characters', () => {
  const first = (length) =>
    names(tool('s'.repeat(30), 't'.repeat(length)), tool('b', 't'.repeat(length)))[0]
  expect(first(20)).toEqual(suffixed(`mcp_${'s'.repeat(16)}_${'t'.repeat(20)}`))
  expect(first(40)).toEqual(suffixed(`mcp_${'s'.repeat(8)}_${'t'.repeat(28)}`))
})

test('20,000 Tools that all collide get distinct names', () => {
  const tools = Array.from({ length: 20_000 }, (_, at) =>
    tool('工', String.fromCodePoint(0x4e00 + at)),
  )
  const all = assignModelNames(tools).map(({ name }) => name)
  expect(new Set(all).size).toBe(tools.length)
  expect(all.some((name) => /_[0-9a-f]{7}$/.test(name))).toBe(true)
})

test('names are unique, valid and independent of order', () => {
  const piece = fc.constantFrom('a', 'B', '_', 'a_b', 'é', '工', '-', 'long'.repeat(6))
  const text = fc.oneof(fc.string({ unit: piece, maxLength: 4 }), fc.string({ unit: 'binary' }))
  const tools = fc.uniqueArray(
    fc.tuple(text, text, fc.constantFrom('mcp', 'sdk')).map((parts) => tool(...parts)),
    { selector: (each) => `${each.sourceId}\n${each.nativeName}`.toWellFormed(), size: 'medium' },
  )
  const withShuffle = tools.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  )
  fc.assert(
    fc.property(withShuffle, ([all, shuffled]) => {
      const given = assignModelNames(all)
      expect(new Set(given.map(({ name }) => name)).size).toBe(all.length)
      expect(given.filter(({ name }) => !/^[a-z][a-z0-9_]{0,47}$/.test(name))).toEqual([])
      expect(assignModelNames(shuffled)).toEqual(shuffled.map((each) => given[all.indexOf(each)]))
    }),
    { seed: 7, numRuns: 200 },
  )
})
