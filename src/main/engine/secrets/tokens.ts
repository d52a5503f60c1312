import { hash, randomBytes } from 'node:crypto'

const PREFIXES = { agent: 'twa_', host: 'twh_', owner: 'two_' } as const

/** Our tokens have a fixed form, so that one can be spotted in a Call's arguments. */
export const TOKEN_FORM = 'tw[aho]_[0-9a-f]{48}'
export const TOKEN_LENGTH = 52

export function newToken(kind: keyof typeof PREFIXES): string {
  return PREFIXES[kind] + randomBytes(24).toString('hex')
}

/** A token has 192 random bits, so a fast hash is enough. */
export function hashToken(token: string): string {
  return hash('sha256', token)
}
