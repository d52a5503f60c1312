import type { Output } from '../contract/index.ts'
import type { JoinedClient, TeamFault, WrittenClient } from '../contract/join.ts'

const NEW_INVITE = 'Ask the team’s admin for a new invite, and join with it.'

/** `next` is absent where writing the entries anew is the fix, or the message says what is. */
export const TEAM_FAULTS: Record<
  TeamFault['code'],
  { label: string; next?: string; updates?: true }
> = {
  away: { label: 'Its team is away' },
  certificate_changed: { label: 'Its team’s certificate has changed' },
  token_replaced: { label: 'Its team’s token was replaced', next: NEW_INVITE },
  moved: { label: 'Toolwatch has moved', updates: true },
  sources_changed: { label: 'Its team’s Sources have changed', updates: true },
}

export function joinedLabel({ fault }: JoinedClient): string {
  return fault ? TEAM_FAULTS[fault.code].label : 'In a team'
}

export function writtenSentence({ client_name, entries, removed }: WrittenClient): string {
  const takenOut = removed.length > 0 ? ` Taken out: ${removed.join(', ')}.` : ''
  return `${client_name} has the team’s entries: ${entries.join(', ')}.${takenOut} Restart it to load the change.`
}

export function byHandSentence({ file }: WrittenClient): string {
  return `Put this into ${file} yourself, in place of any older entries of this team. It holds the token.`
}

export function leftSentence({ client_name, removed }: Output<'join.undo'>): string {
  return `Taken out of ${client_name}: ${removed.join(', ')}. Only the team’s admin can revoke the token.`
}
