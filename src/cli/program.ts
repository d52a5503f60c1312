import { CommanderError } from 'commander'
import { errorBody } from '../shared/errors.ts'
import { VERSION } from '../shared/version.ts'
import { Command } from './command.ts'
import { fail, output, wantsJson } from './output.ts'

export interface CommandFile {
  register(program: Command): void
}

/** Headings of `--help`; every other command is about trying and inspecting. */
const SECTIONS = {
  'Run:': ['serve', 'status', 'open', 'bridge'],
  'Set up:': ['connection', 'agent', 'import', 'connect', 'host', 'api-token', 'settings', 'telemetry'],
  'Keep:': ['export', 'backup', 'restore'],
}

function sortIntoSections(program: Command): void {
  const sections = Object.entries(SECTIONS)
  for (const command of program.commands) {
    const [heading] = sections.find(([, names]) => names.includes(command.name())) ?? []
    command.helpGroup(heading ?? 'Try and inspect:')
  }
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
    await program.parseAsync(process.argv.slice(2), { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) reportParserExit(error, parserText)
    else fail(errorBody(error))
  }
}
