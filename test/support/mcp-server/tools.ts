import { type JsonObject, memberText } from '../../../src/mcp/json.ts'

/** A valid definition; `fields` adds to it or breaks it. */
export function tool(name: string, fields: object = {}) {
  return { name, description: `The ${name} Tool`, inputSchema: { type: 'object' }, ...fields }
}

/** Any arguments, of which the standard Tools read these. */
export interface Arguments extends JsonObject {
  message?: string
  code?: number
  steps?: number
  json?: string
  stderr?: string
  tools?: unknown[]
}

/** What a running Tool can reach. */
interface Run {
  arguments: Arguments
  argumentsJson: string
  progress(step: object): void
  /** Resolves on release, and never after a cancellation. */
  hold(): Promise<void>
  release(): void
  announce(tools?: unknown[]): void
  exit(code: number, stderr?: string): void
  grandchildPid?: number
}

export class RpcError extends Error {
  code: number
  data: unknown

  constructor(code: number, message: string, data?: unknown) {
    super(message)
    this.code = code
    this.data = data
  }
}

function text(value: string) {
  return { content: [{ type: 'text', text: value }] }
}

/** An object is a result to complete; a string is the result's exact text. */
export type Behaviour = (run: Run) => object | string | Promise<object | string>

export const echo: Behaviour = (run) => text(run.argumentsJson)

export const BEHAVIOURS: Record<string, Behaviour> = {
  echo,
  fail({ arguments: { message = 'It failed', code } }) {
    if (code !== undefined) throw new RpcError(code, message)
    return { ...text(message), isError: true }
  },
  async hold(run) {
    await run.hold()
    return text('released')
  },
  release(run) {
    run.release()
    return text('done')
  },
  async progress(run) {
    const { steps = 3, hold = false } = run.arguments
    for (let step = 1; step <= steps; step++) {
      run.progress({ progress: step, total: steps, message: `Step ${step}` })
    }
    if (hold) await run.hold()
    return text('done')
  },
  raw: (run) => run.arguments.json ?? memberText(run.argumentsJson, 'result') ?? '{}',
  exit(run) {
    run.exit(run.arguments.code ?? 1, run.arguments.stderr)
    return new Promise(() => {})
  },
  process({ grandchildPid }) {
    const { pid, argv, env } = process
    return text(JSON.stringify({ pid, grandchildPid, cwd: process.cwd(), argv, env }))
  },
  announce(run) {
    run.announce(run.arguments.tools)
    return text('done')
  },
}

export const STANDARD_TOOLS = Object.keys(BEHAVIOURS).map((name) => tool(name))
