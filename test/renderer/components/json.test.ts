import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunksOf, colouredRuns } from '../../../src/renderer/components/json/lay-out.ts'
import { resultParts } from '../../../src/renderer/components/json/result-parts.ts'
import { layOut } from '../../../src/shared/lay-out.ts'

const joined = (pieces) => pieces.map(({ text }) => text).join('')

test('JSON is laid out as JSON.stringify would indent it', () => {
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 5, stringUnit: 'binary' }), (value) => {
      expect(layOut(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2))
    }),
    { seed: 1 },
  )
})

test('digits and repeated keys are kept, and cut text is shown as far as it goes', () => {
  expect(layOut('{"a":9007199254740993,"a":1.0,"b":["x, \\"y\\')).toBe(
    '{\n  "a": 9007199254740993,\n  "a": 1.0,\n  "b": [\n    "x, \\"y\\',
  )
})

test('deep nesting does not make the text grow faster than its source', () => {
  expect(layOut('['.repeat(10_000)).length).toBeLessThan(10_000 * 51)
})

test('colouring and chunking lose no character and split none', () => {
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string({ unit: 'binary' })), (unit) => {
      const text = unit.repeat(400)
      expect(joined(colouredRuns(unit))).toBe(unit)
      expect(joined(chunksOf(text))).toBe(text)
      expect(chunksOf(text).every((chunk) => chunk.text.isWellFormed())).toBe(true)
    }),
    { seed: 1, numRuns: 50 },
  )
})

test('a structured result that is repeated as text is shown once, with its digits', () => {
  const json = String.raw`{"content":[{"type":"text","text":"Found"},{"type":"text","text":"{\"id\": 9007199254740993}"}],"structuredContent":{"id":9007199254740993}}`
  expect(resultParts(json)).toEqual([
    { kind: 'text', text: 'Found' },
    { kind: 'json', text: '{"id":9007199254740993}', label: 'Structured content' },
  ])
})

test.each([
  ['image', 'image/png'],
  ['audio', 'audio/wav'],
])('only an %s block of a known type is shown as one', (type, known) => {
  const content = [known, 'text/html'].map((mimeType) => ({ type, mimeType, data: 'AA==' }))
  const parts = resultParts(JSON.stringify({ content: [...content, null] }))
  expect(parts.map(({ kind }) => kind)).toEqual([type, 'json', 'json'])
})

test('a block says whom it is meant for', () => {
  const annotations = { audience: ['assistant', 'user'], priority: 0.7 }
  expect(
    resultParts(JSON.stringify({ content: [{ type: 'text', text: 'Hi', annotations }] })),
  ).toEqual([{ kind: 'text', text: 'Hi', label: 'for the user and assistant · priority 0.7' }])
})

test('a result that was cut is shown as its text', () => {
  expect(resultParts('{"content":[{"ty')).toEqual([{ kind: 'json', text: '{"content":[{"ty' }])
})

test('a prompt shows each message under its role, and a resource each part under its URI', () => {
  const messages = [{ role: 'user', content: { type: 'text', text: 'Review it' } }]
  expect(resultParts(JSON.stringify({ messages }))).toEqual([
    { kind: 'text', text: 'Review it', label: 'user' },
  ])
  const contents = [
    { uri: 'a://text', text: 'Hello' },
    { uri: 'a://logo', mimeType: 'image/png', blob: 'AA==' },
    { uri: 'a://page', mimeType: 'text/html', blob: 'AA==' },
  ]
  expect(resultParts(JSON.stringify({ contents }))).toMatchObject([
    { kind: 'text', text: 'Hello', label: 'a://text' },
    { kind: 'image', label: 'a://logo' },
    { kind: 'text', text: 'AA==', label: 'a://page · 1 byte in Base64', blob: { data: 'AA==' } },
  ])
})
