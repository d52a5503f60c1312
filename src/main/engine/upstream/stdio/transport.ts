import type { ChildProcess } from 'node:child_process'
import type { Readable, Writable } from 'node:stream'
import type { StdioTarget } from '../../../../shared/contract/target.ts'
import { CONTRACTS } from '../../../../shared/limits.ts'
import { systemClock } from '../../base/clock.ts'
import { within } from '../../base/pacing.ts'
import type { OpenTransport } from '../channel.ts'
import { closedFault, oversizeFault, protocolFault, type Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import { superviseTree } from '../processes/process-tree.ts'
import type { Outgoing, Transport } from '../transport.ts'
import type { UpstreamOptions } from '../types.ts'
import { launcher, spawnFault, startFault } from './launch.ts'
import { Lines, rest } from './lines.ts'
import { watchStderr } from './stderr.ts'

/** How long the exit code and the last output may lag behind the first sign of a child's end. */
const LAST_WORDS_MS = 250
const NOISE_LINES = { burst: 100, endless: 500_000 }

interface Queued {
  body: string
  request?: Outgoing
  onWritten?: (fault: Fault | undefined) => void
}

/** JSON-RPC over the pipes of one child. */
class StdioTransport implements Transport {
  readonly kind = 'stdio'
  readonly evidence: () => string
  readonly #child: ChildProcess
  readonly #stdin: Writable
  readonly #inbox: Inbox
  readonly #endTree: () => Promise<void>
  #queue: Queued[] = []
  #fault: Fault | undefined

  constructor(child: ChildProcess, command: string, inbox: Inbox, options: UpstreamOptions) {
    child.on('error', (error) => this.#end(startFault(command, error)))
    const { stdin, stdout, stderr } = child
    if (!stdin || !stdout || !stderr) throw startFault(command, new Error('no pipes'))
    this.#child = child
    this.#stdin = stdin
    this.#inbox = inbox
    this.#endTree = superviseTree(child)
    this.evidence = watchStderr(stderr, options)
    const lines = this.#readLines(stdout, options)
    stdin.on('drain', () => this.#flush())

    const closed = new Promise((resolve) => child.once('close', resolve))
    const ending = new Promise((resolve) => {
      child.once('exit', resolve)
      stdin.on('error', resolve)
      stdout.on('error', resolve).once('end', resolve)
      stderr.on('error', resolve)
    })
    void ending.then(async () => {
      // A grandchild may hold the pipes open for ever.
      await within(systemClock, LAST_WORDS_MS, closed)
      lines.flush()
      this.#end(this.#exitFault())
    })
  }

  #readLines(stdout: Readable, { contract, onWire }: UpstreamOptions): Lines {
    const limit = (): number => CONTRACTS[contract()].responseBytes
    const lines = new Lines({
      limit,
      onLine: (line) => {
        if (this.#inbox.receive(line)) onWire?.('note', 'Skipped that line: it answers no request.')
      },
      onOversize: (head, tail) => {
        const fault = oversizeFault(limit())
        onWire?.('note', fault.message)
        this.#inbox.failByEdges(head, tail, fault)
      },
      onEndless: () => {
        stdout.destroy()
        this.#end(oversizeFault(limit()))
      },
    })
    stdout.on('data', (chunk: Buffer) => {
      const before = this.#inbox.noise
      lines.push(chunk)
      if (this.#inbox.noise > NOISE_LINES.endless) {
        stdout.destroy()
        this.#end(
          protocolFault(
            'The command floods its stdout with lines that are not JSON-RPC.',
            'Check that it is an MCP server, and have it log to stderr.',
          ),
        )
      } else if (this.#inbox.noise - before > NOISE_LINES.burst) rest(stdout)
    })
    return lines
  }

  #exitFault(): Fault {
    const { exitCode, signalCode } = this.#child
    let how = 'closed its input or output'
    if (exitCode !== null) how = `exited with code ${exitCode}`
    else if (signalCode) how = `was ended by ${signalCode}`
    return spawnFault(
      `The command ${how}.${this.evidence()}`,
      'Run the command in a terminal to see what it needs. It gets only the variables that the Connection gives it.',
    )
  }

  #end(fault: Fault): void {
    this.#fault ??= fault
    this.#inbox.listener.onGone()
    this.#inbox.failAll(this.#fault)
    this.#flush()
  }

  /** Messages of one turn share a write, and wait here, unsent, while the child is not reading. */
  #enqueue(message: Queued): void {
    if (this.#queue.push(message) === 1) process.nextTick(() => this.#flush())
    else if (this.#stdin.writableNeedDrain) {
      this.#queue = this.#queue.filter(({ request }) => !request?.settled)
    }
  }

  #flush(): void {
    const fault = this.#fault
    if (!fault && (this.#stdin.writableNeedDrain || !this.#stdin.writable)) return
    const batch = this.#queue.filter(({ request }) => !request?.settled)
    this.#queue = []
    if (!fault && batch.length > 0)
      this.#stdin.write(`${batch.map(({ body }) => body).join('\n')}\n`)
    // A write to a pipe that nobody reads fails at once, before any byte has left.
    const sent = !fault && !this.#stdin.errored
    for (const { request, onWritten } of batch) {
      if (request) request.sent = sent
      if (fault) this.#inbox.fail(request, fault)
      onWritten?.(fault)
    }
  }

  send(request: Outgoing): void {
    this.#enqueue({ body: request.body, request })
  }

  post(body: string): Promise<Fault | undefined> {
    return new Promise((onWritten) => this.#enqueue({ body, onWritten }))
  }

  async close(): Promise<void> {
    this.#end(closedFault())
    await this.#endTree()
    for (const pipe of this.#child.stdio) pipe?.destroy()
  }
}

export async function stdioTransport(
  target: StdioTarget,
  options: UpstreamOptions,
): Promise<OpenTransport> {
  const launch = await launcher(target, options)
  return (inbox) => new StdioTransport(launch(), target.command, inbox, options)
}
