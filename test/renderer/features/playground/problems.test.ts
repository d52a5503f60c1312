import { expect, test } from 'vitest'
import { findProblems } from '../../../../src/renderer/features/playground/problems/find.ts'

const closed = (properties, required = []) => ({
  type: 'object',
  properties,
  required,
  additionalProperties: false,
})

const SCHEMA = closed({
  count: { type: 'integer', maximum: 10 },
  'a/b é': { type: ['string', 'null'] },
  tags: { type: 'array', maxItems: 1, items: { enum: ['x'] } },
  parent: { oneOf: [{ required: ['page'] }, { required: ['space'] }] },
  delivery: {
    oneOf: [
      closed({ method: { const: 'collect' } }, ['method']),
      closed({ method: { const: 'post' }, address: { type: 'string' } }, ['method', 'address']),
    ],
  },
})

test.for([
  [{ count: 3 }, []],
  [{ parent: {} }, ['parent.page: Required.']],
  [{ parent: { page: 1, space: 1 } }, ['parent: Fits more than one of the listed forms.']],
  [{ count: 11 }, ['count: 11 is greater than 10.']],
  [{ 'a/b é': 1 }, ['a/b é: Expected string or null, not number.']],
  [{ other: 1 }, ['other: The schema does not allow this.']],
  [
    { tags: ['x', 'y'] },
    ['tags: Array has too many items (2 > 1).', 'tags.1: Not one of the listed values.'],
  ],
  [{ delivery: { method: 'post' } }, ['delivery.address: Required.']],
  [
    { delivery: { method: 'post', address: 1 } },
    ['delivery.address: Expected string, not number.'],
  ],
  [{ delivery: { method: 'drone' } }, ['delivery: Does not fit one of the listed forms.']],
])('%j gives %j', ([args, expected]) => {
  const problems = findProblems(JSON.stringify(SCHEMA), JSON.stringify(args))
  expect(problems.map(({ path, message }) => `${path.join('.')}: ${message}`)).toEqual(expected)
})
