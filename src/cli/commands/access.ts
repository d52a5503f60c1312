import { readFileSync } from 'node:fs'
import { Option } from 'commander'
import { messageOf } from '../../shared/errors.ts'
import { READ_AGENTS, READ_CATALOG, readAgent } from '../../shared/permissions.ts'
import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'
import { withEngine } from '../engine.ts'
import { output } from '../output.ts'
import { fields } from '../table.ts'
import { lines, paint } from '../text.ts'
import { localTime } from '../time.ts'
import { shownOnce } from '../views/agents.ts'

function readKey(file: string): string {
  try {
    return readFileSync(file, 'utf8')
  } catch (error) {
    return wrongUsage(`Cannot read the key: ${messageOf(error)}`)
  }
}

interface TokenFlags {
  jwk?: string
  permission?: string[]
  revokeAll?: true
}

async function revokeTokens(): Promise<void> {
  await withEngine(({ invoke }) => invoke('apiTokens.revokeAll', {}))
  output({ revoked: true }, () => 'Every token for the catalog API is revoked.')
}

async function issueToken({ jwk, permission }: TokenFlags): Promise<void> {
  if (jwk === undefined || !permission) wrongUsage('Give --jwk FILE and --permission P.')
  const request = { jwk_json: readKey(jwk), permissions: permission }
  const token = await withEngine(({ invoke }) => invoke('apiTokens.issue', request))
  output(token, () =>
    lines(
      fields({
        Tenant: token.tenant_id,
        Permissions: token.permissions.join(', '),
        Expires: localTime(token.expires_at),
      }),
      '',
      paint('strong', token.access_token),
    ),
  )
}

function registerHost(group: Command): void {
  group
    .command('add')
    .description('Make a Tool Host and show its token, once')
    .argument('<name>')
    .example('host add orders')
    .action(async (name: string) => {
      const host = await withEngine(({ invoke }) => invoke('hosts.add', { name }))
      output(host, () => shownOnce(`Added ${host.name}.`, host.token))
    })
  group
    .command('rotate')
    .description('Replace a Tool Host’s token; the running host is cut off at once')
    .argument('<name>')
    .example('host rotate orders')
    .action(async (source: string) => {
      const host = await withEngine(({ invoke }) => invoke('hosts.rotate', { source }))
      output(host, () => shownOnce(`${host.name} has a new token.`, host.token))
    })
}

export function register(program: Command): void {
  registerHost(
    program
      .command('host')
      .description('Manage the tokens of Tool Hosts; `connection` does the rest')
      .example('host add orders', 'connection show orders'),
  )
  program
    .command('api-token')
    .description('Issue a token for the catalog API: valid for an hour, bound to your key')
    .option('--jwk <file>', 'your public key, as a JSON Web Key')
    .option(
      '--permission <permission...>',
      `${READ_CATALOG}, ${READ_AGENTS} or ${readAgent('AGENT_ID')}`,
    )
    .addOption(new Option('--revoke-all', 'end every token now').conflicts(['jwk', 'permission']))
    .example(`api-token --jwk public.jwk --permission ${READ_CATALOG}`, 'api-token --revoke-all')
    .action((flags: TokenFlags) => (flags.revokeAll ? revokeTokens() : issueToken(flags)))
}
