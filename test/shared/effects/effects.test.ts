import fc from 'fast-check'
import { expect, test } from 'vitest'
import { effect } from '../../../src/shared/contract/effect.ts'
import { estimateEffect } from '../../../src/shared/effects/index.ts'
import { LABELLED_CALLS } from './labelled-calls.ts'

test.for(LABELLED_CALLS)('%s: %s (%s) with %j', ([action, name, description, args, more]) => {
  expect(estimateEffect({ name, description, ...more }, args).action).toBe(action)
})

test('arguments outweigh a read-only hint, and both are given as evidence', () => {
  const definition = { name: 'db', annotations: { readOnlyHint: true } }
  expect(estimateEffect(definition, { sql: 'drop table users' })).toEqual({
    action: 'delete',
    reach: 'unknown',
    reversible: false,
    destructive: true,
    confidence: 'high',
    evidence: [
      { from: 'arguments', text: 'The argument sql holds “DROP TABLE”, which deletes.' },
      { from: 'annotations', text: 'The server hints that it only reads.' },
    ],
  })
})

test.for([
  ['local', 'read_file', { path: '/home/a/b' }],
  ['local', 'fetch', { url: 'http://localhost:3000/a' }],
  ['external', 'fetch', { url: 'https://localhost@example.com/a' }],
  ['external', 'upload', { path: '/tmp/a', url: 'https://example.com' }],
  ['external', 'github_list_issues', {}],
  ['external', 'send_message', {}],
  ['unknown', 'get_user', { id: 'a' }],
])('the reach is %s for %s with %j', ([reach, name, args]) => {
  expect(estimateEffect({ name }, args).reach).toBe(reach)
})

test.for([
  ['trash_note', {}, true, false],
  ['trash_note', { permanent: true }, false, true],
  ['write_file', {}, false, true],
  ['query', { sql: 'UPDATE a SET b = 1' }, false, true],
  ['query', { sql: 'UPDATE a SET b = 1 WHERE c = 2' }, null, false],
  ['send_email', {}, false, false],
])('%s with %j: reversible %s, destructive %s', ([name, args, reversible, destructive]) => {
  expect(estimateEffect({ name }, args)).toMatchObject({ reversible, destructive })
})

test.for([
  { sql: `${'SELECT 1;'.repeat(1_000_000)} DROP TABLE a` },
  { statements: [...Array(100_000).fill('SELECT 1'), 'DROP TABLE a'] },
])('arguments too large to read whole never pass as a read (%#)', (args) => {
  expect(estimateEffect({ name: 'query' }, args).action).toBe('unknown')
})

test('any definition and any arguments give a valid Effect', () => {
  const key = fc.constantFrom('sql', 'command', 'method', 'url', 'path', 'name', 'annotations')
  const json = fc.oneof(fc.jsonValue(), fc.dictionary(key, fc.jsonValue()))
  fc.assert(
    fc.property(json, json, (definition, args) => {
      expect(effect.safeParse(estimateEffect(definition, args)).error).toBeUndefined()
    }),
    { seed: 1, numRuns: 300 },
  )
})
