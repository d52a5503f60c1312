import { ToolwatchError } from '../../../../shared/errors.ts'
import { type Invite, readInvite } from '../../../../shared/team/invite.ts'

/** Mail takes the start of an invite for an address, and repeats it as a link. */
const MAIL_LINK = /[<(]mailto:[^<>()|]*[>)]|<mailto:[^<>|]*\|/g
/** Line breaks, with what mail, chat and Markdown put beside them. No invite has any of these. */
const PADDING = /[\s\p{Cc}\p{Cf}>|\\=*`"']/gu
const INVITE = /twi_[\da-f]{48}@[\w.:-]{1,300}\/[\da-f]{64}/g

/** The invite in a message, however that was wrapped or quoted. */
export function pastedInvite(text: string): Invite {
  const found = new Set(text.replaceAll(MAIL_LINK, '').replaceAll(PADDING, '').match(INVITE))
  if (found.size <= 1) return readInvite([...found].join(''))
  throw new ToolwatchError('invalid_input', 'The text holds several invites. Give only the newest.')
}
