import fc from 'fast-check'
import { expect, test } from 'vitest'
import { user } from './support.ts'

const some = (...values) => fc.constantFrom(...values)
const text = some(
  'plain',
  '${userHome}/notes',
  '--root=${userHome}',
  '${env:PATH}',
  'ghp_0123456789abcdefghijABCDEFGHIJ012345',
)

const target = fc.oneof(
  fc.record(
    {
      type: some('stdio'),
      command: some('one', '${userHome}/bin/two'),
      args: fc.array(text, { maxLength: 2 }),
      env: fc.dictionary(some('MODE', 'DATA_DIR'), text),
      sandbox: fc.record({ allow_read: fc.subarray(['~/docs', '/srv']) }),
    },
    { requiredKeys: ['type', 'command'] },
  ),
  fc.record({
    type: some('http'),
    url: some('https://a.invalid/mcp', 'https://a.invalid/v2', 'https://b.invalid/mcp'),
    auth: some(
      { mode: 'none' },
      { mode: 'bearer', token: 'a-token-0123456789' },
      { mode: 'oauth' },
    ),
  }),
)

const connection = fc.record(
  {
    name: some('a', 'A', 'b', 'c d', 'é'),
    target,
    enabled: fc.boolean(),
    review_changes: fc.boolean(),
    follow_client: fc.boolean(),
    timeout_seconds: some(null, 60),
    revision: some('2025-06-18'),
  },
  { requiredKeys: ['name', 'target'] },
)

const named = (item) =>
  fc.uniqueArray(item, { selector: ({ name }) => name.toLowerCase(), maxLength: 3 })

const settings = named(connection).chain((connections) => {
  const names = connections.map(({ name }) => name)
  const sources = fc
    .tuple(fc.subarray(names), fc.subarray(['read', 'wipe']))
    .map(([held, off]) => held.map((name) => ({ name, tools_off: off })))
  const agent = fc.record({
    name: some('x', 'X', 'y', 'z'),
    search_mode: fc.boolean(),
    client: some(null, 'zed'),
    sources,
  })
  return named(agent).chain((agents) => {
    const rule = fc.record({
      action: some('deny', 'ask'),
      agent: some(null, 'Playground', ...agents.map(({ name }) => name)),
      source: some(null, ...names),
      arguments: fc.subarray([{ pointer: '/path', glob: '${userHome}/*' }]),
    })
    return fc
      .array(rule, { maxLength: 3 })
      .map((rules) => ({ toolwatch_export: 2, connections, agents, rules }))
  })
})

test('from any settings, an export gives what was previewed, then the same export, then no change', async () => {
  // Each run starts from what the one before it left, deleted Connections included.
  const [author, member] = [user(), user()]
  const property = fc.asyncProperty(settings, settings, async (own, authored) => {
    await member.apply(own)
    expect((await member.preview(own)).changes).toEqual([])
    await author.apply(authored, { prune: true })
    const file = await author.exported()

    for (const prune of [false, true]) {
      const preview = await member.preview(file, { prune })
      expect((await member.run(file, preview, { prune })).changes).toEqual(preview.changes)
      expect(prune || preview.changes.every(({ action }) => action !== 'remove')).toBe(true)
      expect((await member.preview(file, { prune })).changes).toEqual([])
    }
    expect(await member.exported()).toEqual(file)
  })
  await fc.assert(property, {
    seed: 7,
    numRuns: 25,
    endOnFailure: true,
  })
})
