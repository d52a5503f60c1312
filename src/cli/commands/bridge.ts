import type { Command } from '../command.ts'

export function register(program: Command): void {
  program
    .command('bridge')
    .description('Serve the gateway over stdio, as the Agent whose token is in TOOLWATCH_TOKEN')
    .example('bridge')
    .action(async () => (await import('../bridge/bridge.ts')).runBridge())
}
