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

const INVITE = { url: 'https://team.invalid:7443', fingerprint, code }
const TEXT = writeInvite(INVITE)
const LINES = TEXT.match(/.{1,50}/g)
const ADDRESS = TEXT.split(':')[0]

test.for([
  ['wrapped', `\uFEFF${LINES.join('\r\n')}\r\n`],
  ['quoted in a reply', `> Here it is:\n> > ${LINES.join('\n> > ')}\n> be quick`],
  ['in typographic quotes', `“${TEXT}”.`],
  ['as a command', `\`toolwatch join '${TEXT}' --client cursor\``],
  ['as JSON', JSON.stringify({ invite: TEXT })],
  ['escaped for Markdown', TEXT.replace('_', '\\_')],
  ['with soft breaks', LINES.join('=\n\u200B\u00AD')],
  ['linked as an address', TEXT.replace(ADDRESS, `${ADDRESS}<mailto:${ADDRESS}>`)],
  ['as PowerShell saves it', Buffer.from(`\uFEFF${TEXT}\r\n`, 'utf16le').toString()],
  ['twice', `${TEXT}\n${TEXT}`],
])('an invite is read %s', ([, text]) => {
  expect(readInvite(text)).toEqual(INVITE)
})

test.for([
  ['', 'not a whole invite'],
  [TEXT.slice(0, -1), 'not a whole invite'],
  [LINES.toSpliced(1, 1).join(''), 'not a whole invite'],
  [`${TEXT}\n> ${TEXT.replace('0a', '1a')}`, 'several invites'],
])('a damaged invite says so (%#)', ([text, message]) => {
  expect(() => readInvite(text)).toThrow(message)
})

test('any wrong digit of the code or the fingerprint is told as a typing mistake', () => {
  const digits = [...TEXT.matchAll(/(?<=^twi_\w*|\/.*)[\da-f]/g)]
  expect(digits).toHaveLength(48 + 64 + 4)
  for (const { 0: digit, index } of digits) {
    const typed = TEXT.slice(0, index) + (digit === '7' ? '1' : '7') + TEXT.slice(index + 1)
    expect(() => readInvite(typed)).toThrow('This invite is mistyped')
  }
})

test('a member may put another address into an invite', () => {
  expect(readInvite(TEXT.replace('team.invalid', '10.0.0.5')).url).toBe('https://10.0.0.5:7443')
})
