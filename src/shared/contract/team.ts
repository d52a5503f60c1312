import { z } from 'zod'
import { readAddress } from '../team/address.ts'
import { oneAgent } from './agents.ts'
import { nothing, operation, time } from './operation.ts'

/** They belong to this machine, so no export, import or backup carries them. */
export const teamSettings = z.object({
  /** Null keeps the team port closed. */
  listen: z
    .string()
    .trim()
    .refine(
      (text) => readAddress(text) !== undefined,
      'Give the address as HOST:PORT, such as 0.0.0.0:7443 or [::]:7443',
    )
    .nullable(),
  /** `HOST[:PORT]` as members reach it, where this machine cannot know that. */
  advertise: z
    .string()
    .trim()
    .refine(
      (text) => Boolean(readAddress(text, 1)?.port),
      'Give the name that members use as HOST or HOST:PORT, such as tools.example.com',
    )
    .nullable(),
  /** Full paths. With neither, Toolwatch uses a certificate of its own. */
  tls_cert: z.string().min(1).nullable(),
  tls_key: z.string().min(1).nullable(),
})
export type TeamSettings = z.output<typeof teamSettings>

const teamStatus = teamSettings.extend({
  /** The origin that invites name. Null while the port is not open. */
  listen_url: z.string().nullable(),
  fingerprint: z.string().nullable(),
  /** What an ordinary HTTPS client is given to trust. Null too for a file that holds the key. */
  certificate_file: z.string().nullable(),
  /** False when such a client would refuse it at `listen_url`. A bridge goes by the fingerprint. */
  certificate_fits: z.boolean().nullable(),
  /** Why the port is not open, though it is set. */
  failure: z.string().nullable(),
})
export type TeamStatus = z.output<typeof teamStatus>

export const teamContract = {
  /** The settings in force: those of `serve --listen`, or else the saved ones. */
  'team.status': operation(nothing, teamStatus),
  /** A running engine follows at once. If it cannot, nothing changes. */
  'team.update': operation(teamSettings.partial(), teamStatus),
  /** Replaces the Agent's earlier invite. Its token works until the invite is used. */
  'agents.invite': operation(
    oneAgent,
    z.object({
      invite: z.string(),
      agent_name: z.string(),
      listen_url: z.string(),
      expires_at: time,
    }),
  ),
}
