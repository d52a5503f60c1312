import fc from 'fast-check'
import { expect, test } from 'vitest'
import { eventBody } from '../../../../../src/main/engine/upstream/http/bodies.ts'

function read(chunks, limit = Infinity, lasting = false) {
  const seen = []
  const body = eventBody({
    bookmark: {},
    limit,
    lasting,
    onEvent: (data) => seen.push(data),
    onEnd: () => seen.push('(end)'),
    onFault: () => seen.push('(over)'),
  })
  for (const chunk of chunks) body.push(Buffer.from(chunk))
  body.end()
  return seen
}

test('any split of a stream into chunks reads the same', () => {
  const data = fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text))
  fc.assert(
    fc.property(
      fc.array(data),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.constantFrom('', '\uFEFF'),
      fc.array(fc.nat(400)),
      (messages, eol, mark, cuts) => {
        const events = messages.map((text) => `data: ${text}\n: comment\nid: 1\n\nid: 2\ndata:\n\n`)
        const bytes = Buffer.from(mark + events.join('').replaceAll('\n', eol))
        const ends = [0, ...cuts.toSorted((a, b) => a - b), Infinity]
        const chunks = ends.slice(1).map((end, at) => bytes.subarray(ends[at], end))
        expect(read(chunks)).toEqual([...messages, '(end)'])
      },
    ),
    { seed: 7, numRuns: 1000 },
  )
})

test('a response’s stream is limited as a whole, and a lasting one event by event', () => {
  const event = 'data: 12345678\n\n'
  expect(read([event], 16)).toEqual(['12345678', '(end)'])
  expect(read([event], 15)).toEqual(['(over)'])
  expect(read([event, 'data: 12345678', '\n\n'], 8, true)).toEqual([
    '12345678',
    '12345678',
    '(end)',
  ])
  expect(read([event], 7, true)).toEqual(['(over)'])
  expect(read(['data: 1', '2345678', '9'], 8, true)).toEqual(['(over)'])
})
