import type { Command } from './command.ts'
import { timeOption } from './time.ts'

export interface SelectionOptions {
  agent?: string
  source?: string
  tool?: string
  nativeTool?: string
  since?: string
  until?: string
}

/** The options that say which Calls a command is about. */
export function addSelectionOptions(command: Command): Command {
  return command
    .option('--agent <agent>', 'only the Calls of this Agent')
    .option('--source <source>', 'only Calls to this Source')
    .option('--tool <name>', 'only Calls of this model name')
    .option('--native-tool <name>', 'only Calls of this native name')
    .addOption(timeOption('--since <time>', 'only Calls that started at or after this'))
    .addOption(timeOption('--until <time>', 'only Calls that started before this'))
}

export function selectionOf<Options extends SelectionOptions>(
  options: Options,
): Options & { native_tool: string | undefined } {
  return { ...options, native_tool: options.nativeTool }
}
