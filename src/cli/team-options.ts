import { resolve } from 'node:path'
import type { TeamSettings, TeamStatus } from '../shared/contract/team.ts'
import type { Command } from './command.ts'

/** False is from a `--no-` option. */
export interface TeamFlags {
  listen?: string | false
  advertise?: string | false
  tlsCert?: string | false
  tlsKey?: string
}

export function withTeamOptions(command: Command): Command {
  return command
    .option('--listen <host:port>', 'open the team port, an HTTPS one for other machines')
    .option('--advertise <host[:port]>', 'the name by which members reach it, for invites')
    .option('--tls-cert <file>', 'its certificate; without one, Toolwatch makes its own')
    .option('--tls-key <file>', 'the key of that certificate')
}

export function teamChange(flags: TeamFlags): Partial<TeamSettings> {
  const { listen, advertise, tlsCert, tlsKey } = flags
  return {
    listen: listen === false ? null : listen,
    advertise: advertise === false ? null : advertise,
    tls_cert: tlsCert === false ? null : tlsCert && resolve(tlsCert),
    tls_key: tlsCert === false ? null : tlsKey && resolve(tlsKey),
  }
}

/** Nothing while the port is closed. */
export function teamFields(team: TeamStatus): Record<string, string | undefined> {
  return {
    'Team address': team.listen_url ?? undefined,
    Fingerprint: team.fingerprint ?? undefined,
    Certificate: team.certificate_file ?? undefined,
  }
}
