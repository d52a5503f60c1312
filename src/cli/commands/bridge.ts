import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'

interface Flags {
  source?: string
  url?: string
  fingerprint?: string
}

async function bridge(args: string[], { source, url, fingerprint }: Flags): Promise<void> {
  if (source === '') wrongUsage('--source needs the name or id of a Source.')
  if (source === undefined && args.length > 0) wrongUsage('Arguments for a server need --source.')
  const team = url !== undefined && fingerprint !== undefined ? { url, fingerprint } : undefined
  if (!team && (url ?? fingerprint) !== undefined) {
    wrongUsage('--url and --fingerprint go together. `toolwatch join` gives both.')
  }
  if (team && args.length > 0) wrongUsage('A team’s servers take no arguments from a bridge.')
  const { runBridge } = await import('../bridge/bridge.ts')
  await runBridge({ source, args, team })
}

export function register(program: Command): void {
  program
    .command('bridge')
    .description('Serve the gateway over stdio, as the Agent whose token is in TOOLWATCH_TOKEN')
    .option('--source <source>', 'serve this one Source as itself, by its name or id')
    .option('--url <url>', 'reach a team’s Toolwatch at this address, and start none here')
    .option('--fingerprint <fingerprint>', 'with --url: refuse any certificate but this one')
    .argument(
      '[args...]',
      'after --: the arguments for a command that follows the client, in place of its own',
    )
    .example(
      'bridge',
      'bridge --source files',
      'bridge --url https://10.0.0.5:7443 --fingerprint 3F:A2:…',
    )
    .action(bridge)
}
