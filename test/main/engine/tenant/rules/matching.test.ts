import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { compileGlob, compileSieve } from '../../../../../src/main/engine/tenant/rules/glob.ts'
import { RuleSet } from '../../../../../src/main/engine/tenant/rules/matching.ts'
import { ruleClauses } from '../../../../../src/shared/contract/rules.ts'
import { cautiousEffect, cautiousEffects } from '../../../../../src/shared/effects/cautious.ts'
import { MIB } from '../../../../../src/shared/limits.ts'
import { RULE_EFFECTS } from '../../../../../src/shared/rules.ts'

function definition(name, properties = [], annotations = {}) {
  const schemas = Object.fromEntries(properties.map((key) => [key, {}]))
  return { name, annotations, inputSchema: { type: 'object', properties: schemas } }
}

function rulesFor(conditions, tool = definition('read_file')) {
  const clauses = ruleClauses.parse({ action: 'deny', ...conditions })
  const rule = { id: 'r', createdAt: 0, agent_id: null, source_id: null, ...clauses }
  const set = new RuleSet([rule], () => cautiousEffects(tool))
  return set.bearingOn('a', { source: { id: 's' }, nativeName: tool.name, definitionId: 1 })
}

function matches(conditions, args, tool) {
  const argumentsJson = typeof args === 'string' ? args : JSON.stringify(args)
  return rulesFor(conditions, tool).matching({ argumentsJson, repeats: () => false }).length > 0
}

describe('a glob', () => {
  test('has one special character, which stands for any characters at all', () => {
    const text = fc.string({
      unit: fc.constantFrom(...Array.from('ab*/.\n?[]{}\\!(é😀')),
      maxLength: 6,
    })
    const short = fc.string({ unit: fc.constantFrom('a', 'b', '*'), maxLength: 7 })
    fc.assert(
      fc.property(fc.oneof(fc.tuple(text, text), fc.tuple(short, short)), ([glob, value]) => {
        const pattern = glob.split('*').map(RegExp.escape).join('.*')
        expect(compileGlob(glob)(value)).toBe(new RegExp(`^${pattern}$`, 's').test(value))
        expect(compileGlob(glob)(glob.replaceAll('*', value))).toBe(true)
      }),
      { seed: 16, numRuns: 2000 },
    )
  })

  test('does not backtrack over the largest value', () => {
    expect(compileGlob(`${'*a'.repeat(400)}*b*`)('a'.repeat(16 * MIB))).toBe(false)
  })
})

test.for([
  ['/path', '/etc/*', String.raw`{"path":"/etc/ssh/a\nb"}`, true],
  ['/path', '/etc/*', '{"path":"/tmp/etc/a"}', false],
  ['/path', '/etc/*', String.raw`{"p\u0061th":"\u002fetc\/passwd"}`, true],
  ['/path', '*', '{}', false],
  ['/path', '', '{"path":""}', true],
  ['/constructor', '*', '{}', false],
  ['/__proto__', 'a', '{"__proto__":"a"}', true],
  ['/path/length', '*', '{"path":"abc"}', false],
  ['/paths/length', '*', '{"paths":["a"]}', false],
  ['/a~1b/~01', 'x', '{"a/b":{"~1":"x"}}', true],
  ['/', 'x', '{"":"x"}', true],
  ['', '*"force":true*', '{ "a": { "force" : true } }', true],
  ['/paths', '*.env', '{"paths":["a.txt",".env"]}', true],
  ['/paths', '*.env', '{"paths":[[[["a/.env"]]]]}', true],
  ['/paths', '["a",1]', '{"paths":[ "a", 1 ]}', true],
  ['/paths', '[1,2]', '{"paths":[[1,2],[3]]}', true],
  ['/paths/1', 'b', '{"paths":["a","b"]}', true],
  ['/paths/0', 'b', '{"paths":["a","b"]}', false],
  ['/edits/path', 'b', '{"edits":[{"path":"a"},{"path":"b"}]}', true],
  ['/force', 'true', '{"force":true}', true],
  ['/force', 'null', '{"force":null}', true],
  ['/n', '1000', '{"n":1e3}', true],
  ['/n', '1000', '{"n":1000.00000000000000000}', true],
  ['/n', '9007199254740993', '{"n":9007199254740993}', true],
  ['/n', '9007199254740993', '{"n":[9007199254740993.0]}', true],
  ['/n', '9007199254740992', '{"n":9007199254740993}', false],
  ['/n', '{"id":9007199254740993}', '{"n":{"id":9007199254740993}}', true],
  ['/n/rawJSON', '*', '{"n":9007199254740993}', false],
  ['/path', '/etc/*', '{"path":"/etc/passwd","path":"/tmp"}', true],
  ['/a/path', '/etc/*', String.raw`{"a":{"path":"/etc/passwd"},"\u0061":{"path":"/tmp"}}`, true],
  ['/path', '/etc/*', '{"path":"{[,:","a":{"path":[],"b":{}},"c":[{"path":1},{"path":2}]}', false],
])('%s=%s on %s is %s', ([pointer, glob, json, expected]) => {
  expect(matches({ arguments: [{ pointer, glob }] }, json)).toBe(expected)
})

test('all conditions must hold', () => {
  const both = [
    { pointer: '/a', glob: '1' },
    { pointer: '/b', glob: '2' },
  ]
  expect(matches({ arguments: both }, { a: 1, b: 2 })).toBe(true)
  expect(matches({ arguments: both }, { a: 1, b: 3 })).toBe(false)
  for (const other of [{ tool: 'read' }, { effects: ['changes'] }, { repeat: true }])
    expect(matches({ arguments: both, ...other }, { a: 1, b: 2 })).toBe(false)
})

describe('a condition on the Effect', () => {
  const changes = { effects: ['changes'] }
  const deletes = { effects: ['delete'] }
  const query = definition('run_query', ['sql'], { readOnlyHint: true })

  test('does not believe a server that claims to be safe, and believes one that warns', () => {
    expect(matches(changes, {}, definition('create_chart', [], { readOnlyHint: true }))).toBe(true)
    const both = { readOnlyHint: true, destructiveHint: true }
    expect(matches(changes, {}, definition('get_thing', [], both))).toBe(true)
    expect(matches(changes, {}, definition('get_thing'))).toBe(false)
  })

  test('always matches an unknown Effect', () => {
    for (const effect of RULE_EFFECTS)
      expect(matches({ effects: [effect] }, {}, definition('frobnicate'))).toBe(true)
    expect(matches({ effects: ['unknown'] }, {}, definition('delete_file'))).toBe(false)
  })

  test('reads the arguments', () => {
    expect(matches(changes, { sql: 'SELECT 1' }, query)).toBe(false)
    expect(matches(deletes, { sql: 'DROP TABLE a' }, query)).toBe(true)
    expect(matches(changes, { dryRun: true }, definition('edit_file', ['dryRun']))).toBe(false)
  })

  test('is not got round by an undeclared argument, by padding or by a repeated key', () => {
    const script = definition('run_script', ['file'])
    for (const args of [{ method: 'get' }, { file: { command: 'ls' } }, { dryRun: true }]) {
      expect(matches(changes, args, script)).toBe(true)
      expect(cautiousEffect(script, args).action).toBe('execute')
    }
    const padded = { sql: `UPDATE a SET b = 1;${' '.repeat(MIB)} DROP TABLE a` }
    expect(matches(deletes, padded, query)).toBe(true)
    expect(matches(deletes, '{"sql":"DROP TABLE a","sql":"SELECT 1"}', query)).toBe(true)
  })

  test('does not take a long text for a deletion', () => {
    const write = definition('write_file', ['content'])
    expect(matches(deletes, { content: 'a'.repeat(MIB) }, write)).toBe(false)
  })

  test('holds whatever the arguments only where no arguments could change the estimate', () => {
    expect(rulesFor(changes, definition('write_file', ['path'])).always).toHaveLength(1)
    expect(rulesFor(changes, definition('edit_file', ['dryRun'])).always).toEqual([])
    expect(rulesFor(changes, query).always).toEqual([])

    const keys = ['sql', 'command', 'method', 'action', 'code', 'dryRun', 'path']
    const names = ['get_a', 'create_a', 'update_a', 'run_a', 'send_a', 'delete_a', 'frobnicate']
    const plain = fc.constantFrom(
      true,
      'get',
      'create',
      'ls',
      'rm a',
      'SELECT 1',
      'INSERT INTO a VALUES (1)',
      'x'.repeat(40_000),
    )
    const value = fc.oneof(plain, fc.array(plain, { maxLength: 2 }), fc.record({ command: plain }))
    const tool = fc.oneof(
      fc.tuple(fc.constantFrom(...names), fc.subarray(keys)).map((parts) => definition(...parts)),
      fc.record({ name: fc.constantFrom(...names) }),
    )
    const args = fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 2 })
    fc.assert(
      fc.property(tool, args, (one, values) => {
        const effects = cautiousEffects(one)
        const isForeseen = (action) => action === 'unknown' || effects.possible.includes(action)
        expect(effects.actionsOf(values).some(isForeseen)).toBe(true)
      }),
      { seed: 16, numRuns: 1500 },
    )
  })
})

test('a sieve passes every text that one of its globs matches', () => {
  const unit = fc.constantFrom(...'ab*$()+.?[\\]^{|}-/\n1'.split(''), '😀')
  const text = fc.string({ unit, maxLength: 40 })
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 5 }), text, (globs, filling) => {
      const sieve = compileSieve(globs)
      for (const glob of globs) expect(sieve(glob.replaceAll('*', () => filling))).toBe(true)
    }),
    { seed: 16, numRuns: 500 },
  )
  expect(compileSieve(['*a.c*', 'x|y'])('abc x')).toBe(false)
})
