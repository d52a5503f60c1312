import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { readPlainYaml } from '../../../../../src/main/engine/setup/test-files/format/plain-yaml.ts'
import { readYaml } from '../../../../../src/main/engine/setup/test-files/format/yaml-values.ts'
import { yamlOf } from '../../../../../src/main/engine/setup/test-files/record/yaml-text.ts'

const TEXT_PLACE = /\/text$/
const EXAMPLE = readFileSync('examples/bookshop.test.yaml', 'utf8')

function shown({ value, lines, problems }) {
  return JSON.stringify([value, [...lines].map(String).toSorted(), problems])
}

/** Whether the quick reader took the text. If so, it has read what the library reads. */
function isTaken(text) {
  const plain = readPlainYaml(text, TEXT_PLACE)
  if (plain) expect(shown(plain), text).toBe(shown(readYaml(text, TEXT_PLACE)))
  return plain !== undefined
}

test('the example is plain, with either kind of line end', () => {
  expect([isTaken(EXAMPLE), isTaken(EXAMPLE.replaceAll('\n', '\r\n'))]).toEqual([true, true])
})

test('files with slips in them are read as the library reads them, or left to it', () => {
  const piece = fc.constantFrom(
    ...'-?:,[]{}#&*!|>\'"%@`\\~. \n\t\r\u00a0aé01'.split(''),
    ...' #; # c;: ;- ;\n  ;\n\n;|-;---;...;<<;a: ;${a};  '.split(';'),
    ..."null True 1.0 1e3 0x1F 0o7 .inf -1 +1 \\n \\/ ''".split(' '),
  )
  const word = fc.oneof(fc.string({ unit: piece, maxLength: 3 }), fc.constant('one\n two\n\nend\n'))
  const key = fc.constantFrom('a', 'b.c', 'text', 'null', '<<', '', 'toString')
  const { members } = fc.letrec((tie) => ({
    members: fc.dictionary(key, tie('value'), { noNullPrototype: true, minKeys: 1, maxKeys: 3 }),
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(word, fc.constantFrom(null, false, 7, -0.5, 'two words')),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('members'),
    ),
  }))
  const written = fc.oneof(
    members.map((value) => yamlOf(value)),
    members.map((value) => `a: ${JSON.stringify(value)}`),
    members.map((args) => yamlOf({ args })),
    members.map((value) => stringify(value, { indentSeq: false, singleQuote: true })),
  )
  const slips = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.option(piece)), { maxLength: 3 })
  const texts = fc
    .sample(fc.tuple(written, slips), { seed: 16, numRuns: 4000 })
    .map(([text, edits]) =>
      edits.reduce((whole, [place, cut, put]) => {
        const at = place % (whole.length + 1)
        return whole.slice(0, at) + (put ?? '') + whole.slice(at + cut)
      }, text),
    )
  expect(texts.filter(isTaken).length).toBeGreaterThan(texts.length / 10)
})
