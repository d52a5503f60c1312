import { expect, test } from 'vitest'
import { PAYLOAD_FLAGS } from '../../../../../src/main/engine/base/store/payload-flags.ts'
import { recordingEngine } from '../../../../support/recorded-calls.ts'

const DEFINITION = JSON.stringify({
  name: 'query',
  description: 'Read rows from the database.',
  annotations: { readOnlyHint: true },
})

function detailOf(fields) {
  const { invoke, db, record } = recordingEngine()
  db.prepare(`INSERT INTO definitions VALUES (1, 'hash', NULL, ?)`).run(DEFINITION)
  return invoke('calls.get', { id: record({ definition: 1, ...fields }).id })
}

test('a Call keeps every digit, and its Effect rests on its own arguments', async () => {
  const args = '{"sql":"DROP TABLE orders","id":9007199254740993}'
  expect(
    await detailOf({ args, result: '{"content":[]}', flags: PAYLOAD_FLAGS.resultMasked }),
  ).toMatchObject({
    arguments_json: args,
    arguments_masked: false,
    result_masked: true,
    definition_json: DEFINITION,
    effect: { action: 'delete' },
  })
})

test.each([
  ['cut', { args: '{"sql":"SELECT 1; DR', flags: PAYLOAD_FLAGS.argumentsCut }],
  ['not retained', {}],
])('the Effect has low confidence when the arguments are %s', async (why, fields) => {
  const { effect } = await detailOf(fields)
  expect(effect.confidence).toBe('low')
  expect(effect.evidence[0].text).toContain(why)
})

test.each([
  ['123', 'not_found'],
  ['latest', 'invalid_input'],
])('asking for the Call %s is %s', async (id, code) => {
  await expect(recordingEngine().invoke('calls.get', { id })).rejects.toMatchObject({ code })
})
