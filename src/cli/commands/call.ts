import type { Command } from '../command.ts'
import { type TryingFlags, withAnswers, withServer } from '../trying/options.ts'

export function register(program: Command): void {
  const call = program
    .command('call')
    .description('Call a Tool; exits 1 unless it succeeds, and Ctrl-C cancels it')
    .argument('<name>', 'a model name, or a native name with --source, --url or a command')
    .option('--args <json>', 'the arguments, as a JSON object; - reads them from stdin')
    .option('--agent <agent>', 'admit the Call only if this Agent could make it')
    .option('--out <file>', 'save the result’s images, audio and resources; - is stdout')
  withServer(withAnswers(call), 'the Source that has this native name')
    .usage(call.usage().replace('(', '[').replace(')', ']'))
    .example(
      `call mcp_echo --args '{"message":"hello"}'`,
      'call list_directory --source files',
      `call refund --args '{"id":"ord_1001"}' --answer '{"action":"decline"}' -- node server.js`,
    )
    .action(async (tool: string, words: string[], flags: TryingFlags) => {
      const { runCall } = await import('../trying/run.ts')
      await runCall(tool, words, flags)
    })
}
