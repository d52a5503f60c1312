import { expect, test } from 'vitest'
import {
  inParts,
  oneAtATime,
  sureOfAbsence,
} from '../../../../../src/main/engine/base/secrets/keychain.ts'
import { memoryKeychain } from '../../../../support/engine.ts'

test('a value longer than a keychain entry is spread over several, and leaves none behind', async () => {
  const small = memoryKeychain()
  const keychain = inParts(small, 2560)
  const long = '😀token'.repeat(1500)
  await keychain.set('a', long)
  expect(await keychain.get('a')).toBe(long)
  expect(
    Math.max(...small.entries.values().map((value) => Buffer.byteLength(value))),
  ).toBeLessThanOrEqual(2560)
  await keychain.set('a', 'short')
  expect([await keychain.get('a'), small.entries.size]).toEqual(['short', 1])
  await keychain.delete('a')
  expect([await keychain.get('a'), small.entries.size]).toEqual([undefined, 0])
})

test('the keychain is asked one thing at a time, and a refusal holds up nothing', async () => {
  const prompt = Promise.withResolvers()
  const asked = []
  const keychain = oneAtATime({
    get: async (account) => (asked.push(account) === 1 ? prompt.promise : 'value'),
  })
  const answers = Promise.allSettled([keychain.get('a'), keychain.get('b')])
  await expect.poll(() => asked).toEqual(['a'])
  prompt.reject(new Error('Denied'))
  expect(await answers).toMatchObject([{ status: 'rejected' }, { value: 'value' }])
})

test('a locked keychain that finds nothing is not taken for an empty one', async () => {
  const refuse = () => Promise.reject(new Error('Locked'))
  const locked = sureOfAbsence({ ...memoryKeychain(), set: refuse })
  await expect(locked.get('a')).rejects.toThrow('Locked')
  await expect(locked.delete('a')).rejects.toThrow('Locked')

  const open = memoryKeychain()
  expect([await sureOfAbsence(open).get('a'), open.entries.size]).toEqual([undefined, 0])
})
