import { ToolwatchError } from '../errors.ts'
import { addressOf, addressText, originOf, readAddress } from './address.ts'
import { readFingerprint } from './fingerprint.ts'

export interface Invite {
  /** The origin of the team port, such as `https://192.168.1.20:7443`. */
  url: string
  fingerprint: string
  /** Has the form of our tokens, so an invite is masked and stopped wherever they are. */
  code: string
}

const INVITE = /^(twi_[\da-f]{48})@([\w.:-]+):(\d{1,5})\/([\da-f]{64})$/

/** `CODE@HOST:PORT/FINGERPRINT`, with nothing that a shell would need quoted. */
export function writeInvite({ url, fingerprint, code }: Invite): string {
  const { host, port } = addressOf(url)
  return `${code}@${host}:${port}/${fingerprint.replaceAll(':', '').toLowerCase()}`
}

/** Mail and chat break long lines, so white space counts for nothing. No error repeats the text. */
export function readInvite(text: string): Invite {
  const [, code, host, port, digits] = INVITE.exec(text.replaceAll(/[\s\p{Cf}]/gu, '')) ?? []
  const address = host && readAddress(addressText({ host, port: Number(port) }))
  if (code && address && digits) {
    return { url: originOf(address), fingerprint: readFingerprint(digits), code }
  }
  throw new ToolwatchError(
    'invalid_input',
    'This is not a whole invite. One starts with twi_ and ends in 64 hex digits: copy all that `toolwatch agent invite` gave.',
  )
}
