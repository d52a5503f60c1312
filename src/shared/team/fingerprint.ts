import { ToolwatchError } from '../errors.ts'

/**
 * The SHA-256 of a certificate, as Node's `fingerprint256` and `openssl x509 -fingerprint -sha256`
 * write it: 32 pairs of capital hex digits between colons. The text may be in either case, without
 * the colons, or after `sha256:` or OpenSSL's label.
 */
export function readFingerprint(text: string): string {
  const digits = text
    .trim()
    .replace(/^sha-?256(?: fingerprint)?[:=]/i, '')
    .replaceAll(/[\s:]/g, '')
  if (/^[\da-f]{64}$/i.test(digits)) return digits.toUpperCase().replaceAll(/..(?!$)/g, '$&:')
  throw new ToolwatchError(
    'invalid_input',
    'A fingerprint is the SHA-256 of a certificate: 64 hex digits, with or without colons.',
  )
}
