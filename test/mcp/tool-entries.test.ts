import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cutEntries } from '../../src/mcp/tool-entries.ts'

test('cutting the entries out of a list loses nothing', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), fc.nat(2), (tools, other, indent) => {
      const text = JSON.stringify(
        { a: { tools: [other] }, result: { b: other, tools, c: other } },
        null,
        indent,
      )
      const { rest, entries } = cutEntries(text, Infinity)
      const message = JSON.parse(rest)
      expect(message.result.tools).toEqual([])
      message.result.tools = entries.map((entry) => JSON.parse(entry))
      expect(message).toEqual(JSON.parse(text))
    }),
    { seed: 3, numRuns: 300 },
  )
})
