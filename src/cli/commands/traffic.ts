import { Option } from 'commander'
import { TRAFFIC_KINDS, TRAFFIC_LIMITS } from '../../shared/traffic.ts'
import type { Command } from '../command.ts'
import type { TrafficFlags } from '../traffic/show.ts'
import { wholeNumber } from '../values.ts'

export function register(program: Command): void {
  program
    .command('traffic')
    .description('Show what passed between Toolwatch and its servers, oldest first, secrets masked')
    .option('--source <source>', 'only that of this Source')
    .option('--call <id>', 'only this Call’s messages, those around it, and its handshake')
    .addOption(
      new Option('--kind <kind...>', 'only messages of these kinds').choices(TRAFFIC_KINDS),
    )
    .option('--session <id>', 'only that of this session')
    .option('--problems', 'only errors, requests that got no answer, and stray output')
    .option('--query <words>', 'only messages with all of these in their text, reply or headers')
    .option(
      '--limit <count>',
      'how many of the latest',
      wholeNumber(1, TRAFFIC_LIMITS.listed),
      1000,
    )
    .option('--whole', 'print each message and its headers, as --call and --json do')
    .option('--follow', 'go on printing what comes, until Ctrl-C; with --json, one value a line')
    .example(
      'traffic --source files --follow',
      'traffic --call 3684235673600000',
      'traffic --problems --json > traffic.json',
    )
    .action(async (flags: TrafficFlags) => (await import('../traffic/show.ts')).showTraffic(flags))
}
