import type { Command } from '../command.ts'
import type { LintFlags } from '../lint/run.ts'
import { withDirectTarget } from '../target/options.ts'

export function register(program: Command): void {
  const lint = program
    .command('lint')
    .description('Probe a server for breaches of the MCP specification, without calling a Tool')
    .option('--source <source>', 'lint this Connection, with its credential, in place of a TARGET')
    .option('--junit <file>', 'write a JUnit XML report')
  const timeout = withDirectTarget(lint).options.find(({ long }) => long === '--timeout')
  if (timeout) timeout.description = 'how long to wait for the handshake and for each reply'
  lint
    .usage('[options] (--source <source> | --url <url> | -- <command> [args...])')
    .example('lint -- node server.js', 'lint --url http://localhost:3000/mcp --junit lint.xml')
    .action(async (words: string[], flags: LintFlags) => {
      const { runLint } = await import('../lint/run.ts')
      await runLint(words, flags)
    })
}
