import { expect, test } from 'vitest'
import { resultParts } from '../../../../src/renderer/components/json/result-parts.ts'
import { CAPABILITY_SWITCHES } from '../../../../src/renderer/features/playground/client/capabilities.ts'
import {
  readRequest,
  schemaOfRead,
  variablesOf,
} from '../../../../src/renderer/features/playground/state/reads.ts'

const NOTES = { source: 's', kind: 'template', name: 'notes://{title}{?page}' } as const

test('a template needs its path variables, and gives back the values of a URI', () => {
  expect(schemaOfRead(NOTES, undefined)).toMatchObject({ required: ['title'] })
  const { params_json } = readRequest(NOTES, '{"title":"a/b c","page":9007199254740993}', undefined)
  const { uri } = JSON.parse(params_json)
  expect(uri).toBe('notes://a%2Fb%20c?page=9007199254740993')
  expect(variablesOf(NOTES.name, uri)).toEqual({ title: 'a/b c', page: '9007199254740993' })
  expect(variablesOf(NOTES.name, 'other://a')).toBeUndefined()
})

test('a read that cannot be made says why', () => {
  expect(() => readRequest({ ...NOTES, name: 'a://{b}{c' }, '{}', undefined)).toThrow('well-formed')
  expect(() => readRequest(NOTES, '[]', undefined)).toThrow('must be a JSON object')
  expect(() => readRequest(NOTES, '{}', '{')).toThrow('_meta')
})

test('a blob is shown as text only when it is text', () => {
  const contents = ['héllo', '\u0000\u0001'].map((text) => ({
    uri: 'a://b',
    blob: Buffer.from(text).toString('base64'),
  }))
  expect(resultParts(JSON.stringify({ contents }))).toMatchObject([
    { text: 'héllo' },
    { text: 'AAE=', label: 'a://b · 2 bytes in Base64' },
  ])
})

test('a capability’s checkbox changes nothing else', () => {
  const given = { elicitation: {}, extensions: { 'example.com/own': {} } }
  for (const each of CAPABILITY_SWITCHES) {
    const others = (all) =>
      CAPABILITY_SWITCHES.filter((it) => it !== each).map((it) => it.isOn(all))
    for (const on of [true, false]) {
      const changed = each.set(given, on)
      expect([each.isOn(changed), others(changed)]).toEqual([on, others(given)])
      expect(changed).toMatchObject({ extensions: given.extensions })
    }
  }
})
