import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { parseConfig } from '../../../../../src/main/engine/setup/clients/read/config-text.ts'
import {
  takeBack,
  writeEntry,
} from '../../../../../src/main/engine/setup/clients/write/config-edit.ts'
import { reroute, routeBack } from '../../../../../src/main/engine/setup/clients/write/reroute.ts'

const JSON_SHAPE = { format: 'json', root: 'servers' }
const TOML_SHAPE = { format: 'toml', root: 'servers' }
const ENTRY = { command: 'C:\\node', args: ['bridge'], env: { TOKEN: 't' } }
const NAMES = ['a', 'b', 'c d', 'toolwatch']
const RUNS = { seed: 6, numRuns: 400 }

function roundTrip(original, shape, leaving) {
  const { text, change } = writeEntry(original, shape, ENTRY, leaving)
  const { servers } = parseConfig(text, shape.format)
  expect(servers.toolwatch).toEqual(ENTRY)
  expect(leaving.filter((name) => name !== 'toolwatch' && name in servers)).toEqual([])
  return takeBack(text, shape, JSON.parse(JSON.stringify(change))).text
}

/** Gives every entry that has a command another way to its server, and takes that back. */
function rerouted(original, { format }, route, edit = (text) => text) {
  const names = Object.entries(parseConfig(original, format).servers ?? {})
  const paths = names.flatMap(([name, entry]) => (entry.command ? [['servers', name]] : []))
  const { text, entries } = reroute(
    original,
    format,
    paths.map((path) => ({ path, route })),
  )
  for (const [, name] of paths) expect(parseConfig(text, format).servers[name]).toMatchObject(route)
  const back = paths.map((path, at) => ({ path, was: { path, text: entries[at] } }))
  return { text, undone: routeBack(edit(text), format, back) }
}
const routes = fc.constantFrom(ENTRY, { url: 'u', headers: { A: 'b' } })

function editedBetween(original, shape, edit) {
  const { text, change } = writeEntry(original, shape, ENTRY, ['a'])
  return takeBack(edit(text), shape, change).text
}

const withLineEnds = (texts) =>
  fc.tuple(texts, fc.constantFrom('\n', '\r\n')).map(([text, end]) => text.replaceAll('\n', end))
const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(''))
const fixed = fc.constant

describe('JSON', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', '\n\n\t', ' // x, }\n', '/* , */', '\n// 1\n// 2\n')
  const objectOf = (members) =>
    fc.tuple(members, fc.boolean(), gap).map(([list, trailing, end]) => {
      return `{${list.join(',')}${trailing && list.length > 0 ? ',' : ''}${end}}`
    })
  const member = (name, value) => joined(gap, fixed(`"${name}":`), gap, value, gap)
  const server = fc.constantFrom('{}', '{ "command": "x", /* why */ "args": ["a,}"], }', '7')
  const servers = objectOf(
    fc.shuffledSubarray(NAMES).chain((names) => fc.tuple(...names.map((it) => member(it, server)))),
  )
  const top = fc
    .shuffledSubarray([member('servers', servers), member('theme', fixed('"dark"'))])
    .chain((members) => objectOf(fc.tuple(...members)))

  test('connect then undo gives back the same bytes, however the file is laid out', () => {
    const file = withLineEnds(fc.oneof({ weight: 9, arbitrary: joined(gap, top, gap) }, gap))
    fc.assert(
      fc.property(file, fc.subarray(NAMES), routes, (text, names, route) => {
        expect(rerouted(text, JSON_SHAPE, route).undone).toBe(text)
        expect(roundTrip(text, JSON_SHAPE, names)).toBe(text)
      }),
      RUNS,
    )
  })

  const original = `{
    "size": 12,
    "servers": {
        // mine
        "a": { "command": "a" },
        "b": { "command": "b" }
    }
}
`

  test('our entry follows the indentation of the file, and comments stay', () => {
    expect(writeEntry(original, JSON_SHAPE, { url: 'u' }, ['a']).text).toBe(`{
    "size": 12,
    "servers": {
        // mine
        "b": { "command": "b" },
        "toolwatch": {
            "url": "u"
        }
    }
}
`)
  })

  test('edits made in between are kept', () => {
    const edit = (text) => text.replace('12', '14').replace('\n    }\n}', ', "z": {}\n    }\n}')
    const undone = editedBetween(original, JSON_SHAPE, edit)
    expect(undone).toContain('"size": 14')
    expect(undone).toContain('// mine\n        "a": { "command": "a" },')
    expect(Object.keys(parseConfig(undone, 'json').servers)).toEqual(['a', 'b', 'z'])
  })

  test.each([
    ['deleted every server', () => '{ "size": 1 }', { a: { command: 'a' } }],
    ['wrote the entry anew', () => '{ "servers": { "toolwatch": {}, "a": 2 } }', { a: 2 }],
  ])('the originals come back when the user %s', (_, edit, expected) => {
    expect(parseConfig(editedBetween(original, JSON_SHAPE, edit), 'json').servers).toEqual(expected)
  })

  test('an entry that is rerouted keeps its layout, comments and settings', () => {
    const text = `{ "servers": {\n\t"a": {\n\t\t"command": "a",\n\t\t// slow\n\t\t"timeout": 5,\n\t\t"args": []\n\t}\n} }`
    const edit = (it) => it.replace('5', '9')
    expect(rerouted(text, JSON_SHAPE, { url: 'u', headers: { A: 'b' } }, edit)).toEqual({
      text: `{ "servers": {\n\t"a": {\n\t\t"url": "u",\n\t\t"headers": {\n\t\t\t"A": "b"\n\t\t},\n\t\t// slow\n\t\t"timeout": 5\n\t}\n} }`,
      undone: `{ "servers": {\n\t"a": {\n\t\t"command": "a",\n\t\t"args": [],\n\t\t// slow\n\t\t"timeout": 9\n\t}\n} }`,
    })
  })

  test('a list of servers that is no object is refused', () => {
    expect(() => writeEntry('{ "servers": [] }', JSON_SHAPE, ENTRY, [])).toThrow(/not an object/)
  })
})

describe('TOML', () => {
  const gap = fc.constantFrom('', '\n', '\n\n', '# note\n', '\n# [servers.a]\n\n')
  const body = fc.constantFrom(
    'command = "x" # why\n',
    'args = [\n  "[a]",\n\n  # inner\n]\n\n# between\ncwd = "/"\n',
    'timeout = 5\n\ncommand = "#x"\n# before\nargs = ["a"] # after\n',
    'text = """\n[servers.b]\n"""\n',
  )
  const tables = (name) =>
    joined(
      gap,
      fixed(`[servers."${name}"]\n`),
      body,
      fc.oneof(fixed(''), joined(gap, fixed(`  [servers."${name}".env]\nA = "1"\n`))),
    )
  const inline = (name) =>
    joined(
      gap,
      fc.constantFrom(
        `"${name}" = { command = "x" } # why\n`,
        `"${name}".command = "x"\n"${name}".timeout = 5\n`,
      ),
    )
  const other = joined(gap, fixed('[profile]\nname = "p"\n'))
  const file = fc.shuffledSubarray(NAMES).chain((names) =>
    joined(
      fc.constantFrom('', 'model = "m"\n'),
      fc.oneof(
        fc.shuffledSubarray([...names.map(tables), other]).chain((parts) => joined(...parts)),
        joined(fixed('[servers]\n'), ...names.map(inline), other),
      ),
      gap,
    ),
  )

  test('connect then undo gives back the same bytes, however the file is laid out', () => {
    const saved = withLineEnds(
      fc.oneof(
        file,
        file.map((text) => text.trimEnd()),
      ),
    )
    fc.assert(
      fc.property(saved, fc.subarray(NAMES), routes, (text, names, route) => {
        expect(rerouted(text, TOML_SHAPE, route).undone).toBe(text)
        expect(roundTrip(text, TOML_SHAPE, names)).toBe(text)
      }),
      RUNS,
    )
  })

  test('edits made in between are kept', () => {
    const original = 'model = "m"\n\n[servers.a]\ncommand = "a"\n\n[servers.b]\ncommand = "b"\n'
    const edit = (text) => `${text.replace('"m"', '"n"')}\n[servers.z]\ncommand = "z"\n`
    expect(editedBetween(original, TOML_SHAPE, edit)).toBe(edit(original))
  })

  test('an entry that is rerouted keeps its comments and its own tables', () => {
    const text =
      '[servers.a]\ncommand = "a" # mine\n\n[servers.a.env]\nA = "1"\n\n[servers.a.tools.x]\non = 1\n'
    expect(
      rerouted(text, TOML_SHAPE, { url: 'u' }, (it) => it.replace('on = 1', 'on = 2')),
    ).toEqual({
      text: '[servers.a]\nurl = "u" # mine\n\n[servers.a.tools.x]\non = 1\n',
      undone:
        '[servers.a]\ncommand = "a"\nenv = { A = "1" } # mine\n\n[servers.a.tools.x]\non = 2\n',
    })
  })

  test('an entry whose tables stand apart comes back in one piece', () => {
    const [a, b, env] = [
      '[servers.a]\ncommand = "a"\n',
      '\n[other]\nb = 1\n',
      '\n[servers.a.env]\nA = "1"',
    ]
    expect(rerouted(a + b + env, TOML_SHAPE, ENTRY).undone).toBe(`${a}${env}\n${b}`)
  })

  test('servers in one inline table are refused, since nothing can be added to it', () => {
    expect(() =>
      rerouted('servers = { a = { command = "x" }, b = {} }', TOML_SHAPE, ENTRY),
    ).toThrow(/--print/)
    expect(() => writeEntry('servers = { a = {} }', TOML_SHAPE, ENTRY, [])).toThrow(/--print/)
  })
})
