import { expect, test } from 'vitest'
import { readAddress } from '../../../src/shared/team/address.ts'
import { readFingerprint } from '../../../src/shared/team/fingerprint.ts'
import { readInvite, writeInvite } from '../../../src/shared/team/invite.ts'

const code = `twi_${'0a'.repeat(24)}`
const fingerprint = Array.from({ length: 32 }, () => 'AB').join(':')

test.each(['https://192.168.1.20:7443', 'https://[fd00::1]:7443', 'https://team.example'])(
  'an invite to %s needs no quotes, and is read back even when mail has folded it',
  (url) => {
    const text = writeInvite({ url, fingerprint, code })

    expect(text).toMatch(/^[\w@.:/-]+$/)
    expect(readInvite(text)).toEqual({ url, fingerprint, code })
    expect(readInvite(` ${text.slice(0, 72)}\r\n${text.slice(72)}\n`)).toEqual(readInvite(text))
  },
)

test('an invite that is cut short anywhere is refused', () => {
  const text = writeInvite({ url: 'https://team.example:7443', fingerprint, code })

  for (let length = 0; length < text.length; length++) {
    expect(() => readInvite(text.slice(0, length))).toThrow('not a whole invite')
  }
})

test.each([
  fingerprint,
  'ab'.repeat(32),
  `sha256:${'ab'.repeat(32)}`,
  `sha256 Fingerprint=${fingerprint}`,
])('%s is the same fingerprint', (text) => {
  expect(readFingerprint(text)).toBe(fingerprint)
})

test('a SHA-1 fingerprint is refused', () => {
  expect(() => readFingerprint('ab'.repeat(20))).toThrow('64 hex digits')
})

test.each(['7443', ':7443', 'host', 'host:70000', '::1:7443', 'https://host:7443', 'a b:1'])(
  '%s is no address',
  (text) => {
    expect(readAddress(text)).toBeUndefined()
  },
)
