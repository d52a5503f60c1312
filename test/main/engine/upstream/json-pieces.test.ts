import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cutEntries, plainResult } from '../../../../src/main/engine/upstream/json-pieces.ts'
import { memberText } from '../../../../src/mcp/json.ts'

test('the quick reading of an answer agrees with the general one, or declines', () => {
  const result = fc
    .dictionary(fc.string(), fc.jsonValue())
    .map((value) => `"result":${JSON.stringify(value)}`)
  const id = fc.integer({ min: 1, max: 99 }).map((n) => `"jsonrpc":"2.0","id":${n}`)
  const members = fc.array(fc.oneof(result, id, fc.constant('"error":{}')), { maxLength: 4 })
  let read = 0
  fc.assert(
    fc.property(members, (parts) => {
      const text = `{${parts.join(',')}}`
      const plain = plainResult(text)
      if (!plain) return
      read++
      expect(plain).toEqual({ message: JSON.parse(text), json: memberText(text, 'result') })
    }),
    { seed: 3, numRuns: 1000 },
  )
  expect(read).toBeGreaterThan(20)
})

test('cutting the entries out of a list loses nothing', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue()), fc.jsonValue(), fc.nat(2), (tools, other, indent) => {
      const text = JSON.stringify(
        { a: { tools: [other] }, result: { b: other, tools, c: other } },
        null,
        indent,
      )
      const { rest, entries } = cutEntries(text)
      const message = JSON.parse(rest)
      expect(message.result.tools).toEqual([])
      message.result.tools = entries.map((entry) => JSON.parse(entry))
      expect(message).toEqual(JSON.parse(text))
    }),
    { seed: 3, numRuns: 300 },
  )
})
