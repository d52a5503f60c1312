import { wrongUsage } from '../argv.ts'
import type { Command } from '../command.ts'

async function bridge(args: string[], { source }: { source?: string }): Promise<void> {
  if (source === '') wrongUsage('--source needs the name or id of a Source.')
  if (source === undefined && args.length > 0) wrongUsage('Arguments for a server need --source.')
  const { runBridge } = await import('../bridge/bridge.ts')
  runBridge(source, args)
}

export function register(program: Command): void {
  program
    .command('bridge')
    .description('Serve the gateway over stdio, as the Agent whose token is in TOOLWATCH_TOKEN')
    .option('--source <source>', 'serve this one Source as itself, by its name or id')
    .argument(
      '[args...]',
      'after --: the arguments for a command that follows the client, in place of its own',
    )
    .example('bridge', 'bridge --source files')
    .action(bridge)
}
