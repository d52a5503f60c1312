import { startRun, type ToolRun } from './run.ts'
import { hostedTool, type HostedTool } from './tool.ts'
import type { ToolHost, ToolHostOptions } from './types.ts'

export type { ToolContext, ToolHandler, ToolHost, ToolHostOptions, ToolOptions } from './types.ts'

function warn(error: Error): void {
  process.emitWarning(error.message, 'ToolwatchWarning')
}

/** Publishes your own functions as Tools of the Toolwatch engine on this machine. */
export function createToolHost({ url, token, onError = warn }: ToolHostOptions): ToolHost {
  if (!URL.canParse(url) || new URL(url).protocol !== 'http:') {
    throw new TypeError('A Tool Host needs the engine’s url, such as http://127.0.0.1:7337.')
  }
  if (!token) throw new TypeError('A Tool Host needs a token: run `toolwatch host add NAME`.')
  const settings = { url: new URL(url), token: token.trim(), onError }
  const tools = new Map<string, HostedTool>()
  let run: ToolRun | undefined

  const host: ToolHost = {
    tool(name, options, handler) {
      if (tools.has(name)) throw new TypeError(`This host already has a Tool named ${name}.`)
      tools.set(name, hostedTool(name, options, handler))
      if (run && !run.ended.aborted) run.toolsChanged()
      return host
    },
    start() {
      if (!run || run.ended.aborted) run = startRun(tools, settings)
      return run.published
    },
    async stop() {
      await run?.stop()
    },
  }
  return host
}
