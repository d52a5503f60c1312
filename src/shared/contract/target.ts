import { z } from 'zod'

/**
 * Where a Connection's server is and how to get in. Any string here may hold:
 *
 * - `${env:NAME}` or `${env:NAME:-default}`: a variable of the engine's environment or the login
 *   shell, read at each use and never stored;
 * - `‹secret-1›`: a stored secret. The engine takes secrets out on saving and gives
 *   targets back in this form, so sending one back unchanged keeps its secrets.
 */
const template = z.string().max(64 * 1024)

const auth = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('none') }),
  z.object({ mode: z.literal('bearer'), token: template.trim().min(1, 'The token is empty') }),
  z.object({
    mode: z.literal('api_key'),
    header: z.string().trim(),
    key: template.trim().min(1, 'The API key is empty'),
  }),
  z.object({
    mode: z.literal('oauth'),
    grant: z.enum(['authorization_code', 'client_credentials']).default('authorization_code'),
    /** Absent: register with the authorization server. */
    client_id: template.optional(),
    client_secret: template.optional(),
    scope: z.string().optional(),
  }),
])

/** The user's word on single values, which overrules the rule. A placeholder names a stored one. */
const marks = z.object({
  /** Values, or parts of values, to be kept as credentials. Saving takes this list away. */
  secret_values: z.array(template).optional(),
  /** Values to be stored and shown as they are. */
  plain_values: z.array(template).optional(),
})

const httpTarget = z.object({
  type: z.literal('http'),
  url: template.trim(),
  auth: auth.default({ mode: 'none' }),
  headers: z.record(z.string(), template.trim()).default({}),
  ca_file: z.string().min(1).optional(),
  allow_private_network: z.boolean().default(false),
  ...marks.shape,
})

const grants = z.array(z.string().min(1).max(4096)).max(256).default([])

/**
 * What a confined command may use. A path is absolute, or starts with `~` for the home folder or
 * `${folder}` for the folder that the command runs in. Grants hold no variables and no secrets.
 */
const sandbox = z.strictObject({
  allow_read: grants,
  allow_write: grants,
  /** Each is `HOST` or `HOST:PORT`. */
  allow_hosts: grants,
})

const stdioTarget = z.object({
  type: z.literal('stdio'),
  command: template.trim().min(1, 'The command is empty'),
  args: z.array(template).default([]),
  env: z.record(z.string(), template).default({}),
  /** An absolute path. Absent on saving: the client's folder if it follows one, else the home folder. */
  cwd: z.string().min(1).optional(),
  /** Absent: the command can do all that its user can. */
  sandbox: sandbox.optional(),
  ...marks.shape,
})

export const target = z.discriminatedUnion('type', [httpTarget, stdioTarget])

export type Target = z.output<typeof target>
export type TargetInput = z.input<typeof target>
export type HttpTarget = z.output<typeof httpTarget>
export type StdioTarget = z.output<typeof stdioTarget>
export type Auth = z.output<typeof auth>
export type Sandbox = z.output<typeof sandbox>
