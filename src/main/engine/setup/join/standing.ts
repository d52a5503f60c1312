import { CLIENT_IDS } from '../../../../shared/client-ids.ts'
import type { JoinedClient, TeamFault } from '../../../../shared/contract/join.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { readFingerprint } from '../../../../shared/team/fingerprint.ts'
import { movedSentence } from '../clients/connect/own-entry.ts'
import { CLIENTS } from '../clients/known/clients.ts'
import { byToken, entriesIn, type Member, readFiles, type TeamEntry } from './client-files.ts'
import { differences } from './entries.ts'
import { type Membership, membershipOf } from './requests.ts'

/** What the team says of an entry's token. */
export async function askTeam({
  url,
  fingerprint,
  token,
}: TeamEntry): Promise<Membership | TeamFault> {
  if (URL.parse(url)?.protocol !== 'https:') {
    return { code: 'away', message: `${url} is not the address of a team.` }
  }
  try {
    const message = `The team’s Toolwatch at ${url} refuses its token, which was rotated or removed.`
    const membership = await membershipOf({ url, fingerprint: readFingerprint(fingerprint) }, token)
    return membership ?? { code: 'token_replaced', message }
  } catch (error) {
    if (!(error instanceof ToolwatchError)) throw error
    const code = error.code === 'unavailable' ? 'away' : 'certificate_changed'
    return { code, message: error.message }
  }
}

async function faultOf(entries: [TeamEntry, ...TeamEntry[]]): Promise<TeamFault | null> {
  const answer = await askTeam(entries[0])
  if ('code' in answer) return answer
  const moved = entries.map(({ name, launch }) => movedSentence(name, launch)).find(Boolean)
  if (moved) return { code: 'moved', message: moved }
  const { stale, unlisted } = differences(entries, answer.sources)
  const [message] = [
    ...stale.map(
      ({ name }) => `Its entry "${name}" leads to a Source that its Agent no longer has.`,
    ),
    ...unlisted.map(({ name }) => `Its Agent now has "${name}", which no entry leads to.`),
  ]
  return message === undefined ? null : { code: 'sources_changed', message }
}

export function listJoined(member: Member): Promise<JoinedClient[]> {
  return Promise.all(
    CLIENT_IDS.flatMap((client) =>
      byToken(entriesIn(readFiles(member, client, false))).map(async (entries) => ({
        client,
        client_name: CLIENTS[client].name,
        url: entries[0].url,
        entries: entries.map(({ name }) => name),
        fault: await faultOf(entries),
      })),
    ),
  )
}
