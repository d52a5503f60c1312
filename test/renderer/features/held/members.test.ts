import { expect, test } from 'vitest'
import { membersIn } from '../../../../src/renderer/features/held/members.ts'
import { readable } from '../../../../src/shared/lay-out.ts'
import { heldText } from '../../../../src/shared/words/held.ts'

test('every member of a held Call’s arguments is shown, a repeated one too, with every digit', () => {
  const json = String.raw` { "path" : "/etc/a,b}", "a\":": 12345678901234567890.0, "path":"one\ntwo", "": {"k":[1],"k":"\u0072m"} } `
  expect(membersIn(json)).toEqual([
    { name: 'path', text: '/etc/a,b}', isText: true },
    { name: 'a":', text: '12345678901234567890.0', isText: false },
    { name: 'path', text: 'one\ntwo', isText: true },
    { name: '', text: '{\n  "k": [\n    1\n  ],\n  "k": "rm"\n}', isText: false },
  ])
  expect(membersIn('{ }')).toEqual([])
})

test('what cannot be listed by member is left to be shown as JSON', () => {
  const many = Object.fromEntries(Array.from({ length: 257 }, (_, at) => [`k${at}`, at]))
  expect(membersIn(JSON.stringify(many))).toBeUndefined()
  expect(membersIn('null')).toBeUndefined()
})

test('escapes are written out only where the JSON still says the same', () => {
  const json = String.raw`["\u00e9\ud83d\ude00","\u0022,\u005c\u000a","\\u0041"]`
  expect(readable(json)).toContain('é😀')
  expect(JSON.parse(readable(json))).toEqual(JSON.parse(json))
})

test('large arguments grow little when laid out, however deep they are', () => {
  const json = `{"a":${'['.repeat(200)}${'1,'.repeat(600_000)}1${']'.repeat(200)}}`
  expect(heldText(json).length).toBeLessThan(3 * json.length)
})
