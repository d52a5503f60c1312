import { describe, expect, test } from 'vitest'
import { judgeOne, withInput } from './support.ts'

const strict = { contract: 'strict' }
const nested = (levels) => JSON.parse(`${'{"not":'.repeat(levels - 1)}{}${'}'.repeat(levels - 1)}`)
const zeros = (count) => Array.from({ length: count }, () => 0)

function ofBytes(bytes) {
  const padding = bytes - JSON.stringify({ ...withInput({}), title: '' }).length - 2
  return { ...withInput({}), title: `é${'a'.repeat(padding)}` }
}

describe.each([
  ['size in bytes', 524_288, ofBytes],
  ['name', 128, (length) => ({ ...withInput({}), name: '😀'.repeat(length) })],
  ['input depth', 64, (levels) => withInput({ if: nested(levels - 1) })],
  ['output depth', 64, (levels) => ({ ...withInput({}), outputSchema: nested(levels) })],
  [
    'node count across both schemas',
    100_000,
    (nodes) => ({
      ...withInput({ examples: zeros(50_000) }),
      outputSchema: { examples: zeros(nodes - 50_005) },
    }),
  ],
])('a Tool’s %s', (_, limit, toolOf) => {
  test('passes exactly at the limit', async () => {
    expect(await judgeOne(toolOf(limit), strict)).toMatchObject({ reasons: [], warnings: [] })
  })

  test('one past it fails a strict Check, naming the limit and the fix', async () => {
    await expect(judgeOne(toolOf(limit + 1), strict)).rejects.toMatchObject({
      failure: {
        stage: 'limit',
        message: expect.stringContaining(`the limit is ${limit.toLocaleString('en-US')}.`),
        fix: { action: 'use_extended' },
      },
    })
  })

  test('one past it makes only that Tool incompatible under extended', async () => {
    expect((await judgeOne(toolOf(limit + 1))).reasons).toMatchObject([{ code: 'over_limit' }])
  })
})

test('a description past 4,096 characters fails strict, and is a warning under extended', async () => {
  const described = (length) => ({ ...withInput({}), description: '😀'.repeat(length) })
  expect(await judgeOne(described(4096), strict)).toMatchObject({ reasons: [], warnings: [] })
  await expect(judgeOne(described(4097), strict)).rejects.toThrow(/"t".*4,097 characters/)
  expect(await judgeOne(described(4097))).toMatchObject({
    reasons: [],
    warnings: [{ code: 'long_description' }],
  })
})

test('a schema 50,000 levels deep is over the limit, and overflows nothing', async () => {
  const deep = `${'{"not":'.repeat(50_000)}12345678901234567890${'}'.repeat(50_000)}`
  const tool = await judgeOne({ json: `{"name":"t","inputSchema":${deep}}` })
  expect(tool.reasons).toMatchObject([{ code: 'over_limit', pointer: '/inputSchema' }])
})
