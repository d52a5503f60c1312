import { isJsonObject, parseExact } from '../../mcp/json.ts'
import type { Progress } from '../../shared/contract/events.ts'
import type { Input, Output } from '../../shared/contract/index.ts'
import { messageOf } from '../../shared/errors.ts'
import { SECOND } from '../../shared/time.ts'
import { wrongUsage } from '../argv.ts'
import { readStdin } from '../ask.ts'
import type { Command } from '../command.ts'
import { withEngine, type EngineAccess, STOP_SIGNALS } from '../engine.ts'
import { markUnsuccessful, note, output, wantsJson } from '../output.ts'
import { withProgress } from '../progress.ts'
import { outcomeView, resultView } from '../views/call.ts'

interface CallFlags {
  source?: string
  agent?: string
  args: string
}

/** The text itself goes to the server, so that every digit is kept. */
async function argumentsText(given: string): Promise<string> {
  const text = (given === '-' ? await readStdin('the arguments') : given).trim()
  let parsed: unknown
  try {
    parsed = JSON.parse(text)
  } catch (error) {
    wrongUsage(`--args is not JSON: ${messageOf(error)}`)
  }
  return isJsonObject(parsed) ? text : wrongUsage('--args takes a JSON object, such as {"id":7}.')
}

function progressLabel(tool: string, { progress, total, message = '' }: Progress): string {
  return `Calling ${tool}: ${total === undefined ? progress : `${progress} of ${total}`} ${message}`
}

function runCall(engine: EngineAccess, input: Input<'calls.run'>): Promise<Output<'calls.run'>> {
  const run_id = crypto.randomUUID()
  const stopListening = (): void => STOP_SIGNALS.forEach((signal) => process.off(signal, cancel))
  function cancel(): void {
    // If the engine is gone, the Call's own answer says so.
    engine.invoke('calls.cancel', { run_id }).catch(() => {})
    // A launcher may deliver one Ctrl-C twice. A later one ends the command itself.
    setTimeout(stopListening, SECOND).unref()
  }
  return withProgress(`Calling ${input.tool}`, async (relabel) => {
    const stopWatching = process.stderr.isTTY
      ? await engine.watch((event) => {
          if (event.type === 'progress' && event.run_id === run_id) {
            relabel(progressLabel(input.tool, event))
          }
        })
      : undefined
    for (const signal of STOP_SIGNALS) process.on(signal, cancel)
    try {
      return await engine.invoke('calls.run', { ...input, run_id })
    } finally {
      stopListening()
      stopWatching?.()
    }
  })
}

export function register(program: Command): void {
  program
    .command('call')
    .description('Call a Tool; exits 1 unless it succeeds, and Ctrl-C cancels it')
    .argument('<name>', 'a model name, or a native name with --source')
    .option('--source <source>', 'the Source that has this native name')
    .option('--args <json>', 'the arguments, as a JSON object; - reads them from stdin', '{}')
    .option('--agent <agent>', 'admit the Call only if this Agent could make it')
    .example(`call mcp_echo --args '{"message":"hello"}'`, 'call list_directory --source files')
    .action(async (tool: string, { source, agent, args }: CallFlags) => {
      const input = { tool, source, agent, arguments_json: await argumentsText(args) }
      const { result_json, ...call } = await withEngine((engine) => runCall(engine, input))
      const result = result_json === null ? null : parseExact(result_json)
      // The result alone goes to stdout, so that it can be piped.
      if (result !== null || wantsJson()) output({ ...call, result }, () => resultView(result))
      if (!wantsJson()) note(outcomeView(call))
      if (call.outcome !== 'succeeded') markUnsuccessful()
    })
}
