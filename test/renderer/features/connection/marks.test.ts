import { expect, test } from 'vitest'
import { BLANK_DRAFT } from '../../../../src/renderer/features/connection/draft.ts'
import { withMarksFollowing } from '../../../../src/renderer/features/connection/marks.ts'

test('a marked value stays secret when it is cleared and typed anew', () => {
  const start = 'https://example.com/mcp?team='
  const draft = { ...BLANK_DRAFT, url: `${start}abc`, secret_values: ['abc'] }
  for (const typed of ['ab', '', 'x', 'xyz']) {
    Object.assign(draft, withMarksFollowing(draft, { url: start + typed }))
  }
  expect(draft.secret_values).toEqual(['xyz'])
})
