import type { Handlers } from '../../../../shared/contract/index.ts'
import type { teamContract, TeamSettings, TeamStatus } from '../../../../shared/contract/team.ts'
import { ToolwatchError } from '../../../../shared/errors.ts'
import { writeInvite } from '../../../../shared/team/invite.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { definedOnly } from '../../base/settings.ts'
import type { TeamPort } from '../../base/team-port.ts'
import type { Agents } from '../agents/agents.ts'
import type { Invites } from '../agents/invites.ts'
import { readTeamSettings, writeTeamSettings } from './settings-file.ts'

interface TeamDeps {
  home: string
  scheduled: boolean
  clock: Clock
  teamPort: TeamPort
  agents: Agents
  invites: Invites
}

export function closedStatus(settings: TeamSettings, failure: string | null = null): TeamStatus {
  const open = { listen_url: null, fingerprint: null, certificate_file: null }
  return { ...settings, ...open, certificate_fits: null, failure }
}

/** An engine that listens replaces the first two with its own, which work the port. */
export function teamOperations(deps: TeamDeps): Handlers<typeof teamContract> {
  const { agents, clock, home, invites, teamPort } = deps

  function notOpen(): ToolwatchError {
    const remedy =
      readTeamSettings(home).settings.listen === null
        ? 'Open it in Settings, with `toolwatch settings --listen HOST:PORT`, or with `toolwatch serve --listen HOST:PORT`.'
        : deps.scheduled
          ? 'Status says why.'
          : 'Open the app, or run `toolwatch serve`.'
    return new ToolwatchError('unavailable', `An invite needs the team port to be open. ${remedy}`)
  }

  return {
    'team.status'() {
      const { settings, damage } = readTeamSettings(home)
      return closedStatus(settings, damage)
    },

    async 'team.update'(change) {
      const { givenCertificate } = await import('./certificate.ts')
      const settings = { ...readTeamSettings(home).settings, ...definedOnly(change) }
      if (change.listen !== null) givenCertificate(settings, clock.now())
      writeTeamSettings(home, settings)
      return closedStatus(settings)
    },

    'agents.invite'(input) {
      const agent = agents.find(input.agent)
      const open = teamPort.current()
      if (!open) throw notOpen()
      const { url, fingerprint } = open
      const { code, expiresAt } = invites.issue(agent)
      return {
        invite: writeInvite({ url, fingerprint, code }),
        agent_name: agent.name,
        listen_url: url,
        expires_at: timestamp(expiresAt),
      }
    },
  }
}
