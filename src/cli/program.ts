import { CommanderError, type Command as BaseCommand } from 'commander'
import { errorBody } from '../shared/errors.ts'
import { VERSION } from '../shared/version.ts'
import { splitArgv } from './argv.ts'
import { Command } from './command.ts'
import { fail, output, wantsJson } from './output.ts'

export interface CommandFile {
  register(program: Command): void
}

const OTHER_COMMANDS = 'Try and inspect:'

/** Headings of `--help`, in their order. */
const SECTIONS: Record<string, string[]> = {
  'Run:': ['serve', 'stop', 'status', 'sessions', 'open', 'bridge'],
  'Set up:': [
    'connection',
    'agent',
    'rule',
    'held',
    'import',
    'connect',
    'clients',
    'join',
    'host',
    'api-token',
    'settings',
    'telemetry',
  ],
  [OTHER_COMMANDS]: [],
  'Keep:': ['export', 'apply', 'backup', 'restore'],
}

function sortIntoSections(program: Command): void {
  const headings = Object.keys(SECTIONS)
  for (const command of program.commands) {
    const heading = headings.find((each) => SECTIONS[each]?.includes(command.name()))
    command.helpGroup(heading ?? OTHER_COMMANDS)
  }
  // Commander shows the headings in the order of their first commands.
  const rank = (command: BaseCommand): number => headings.indexOf(command.helpGroup())
  Object.assign(program, { commands: program.commands.toSorted((a, b) => rank(a) - rank(b)) })
}

/** `help agent add` is `agent add --help`. */
function commandWords(): string[] {
  const words = process.argv.slice(2)
  return words[0] === 'help' ? [...splitArgv().own.slice(1), '--help'] : words
}

function createProgram(write: (text: string) => void): Command {
  return new Command('toolwatch')
    .description('Watch your MCP servers, and carry your agents’ calls through one local gateway.')
    .version(VERSION, '--version', 'print the version')
    .option('--json', 'print one JSON value and nothing else')
    .helpOption('-h, --help', 'show help')
    .helpCommand(false)
    .configureHelp({
      showGlobalOptions: true,
      sortSubcommands: true,
      subcommandTerm: (command) => command.name(),
    })
    .configureOutput({ writeOut: write, writeErr: write, outputError: () => {} })
    .exitOverride()
    .example('connection add files -- npx -y @modelcontextprotocol/server-filesystem .', 'serve')
}

/** Commander ends help and wrong usage alike by throwing, after writing `text`. */
function reportParserExit(exit: CommanderError, text: string): void {
  if (exit.code === 'commander.version') output({ version: VERSION }, () => VERSION)
  else if (exit.exitCode === 0) output({ help: text }, () => text.trimEnd())
  else if (exit.code === 'commander.help') {
    if (!wantsJson()) process.stderr.write(`${text}\n`)
    fail({ code: 'invalid_input', message: 'A command is needed; --help lists them.' })
  } else fail({ code: 'invalid_input', message: exit.message.replace(/^error: /, '') })
}

/** Never calls `process.exit`, which would cut output that a pipe has not taken yet. */
export async function run(files: CommandFile[]): Promise<void> {
  let parserText = ''
  const program = createProgram((text) => (parserText += text))
  for (const file of files) file.register(program)
  sortIntoSections(program)
  try {
    await program.parseAsync(commandWords(), { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) reportParserExit(error, parserText)
    else fail(errorBody(error))
  }
}
