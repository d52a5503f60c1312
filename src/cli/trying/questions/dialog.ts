import { createInterface, type Interface } from 'node:readline'
import { note } from '../../output.ts'
import { render } from '../../text.ts'

/** The person pressed Ctrl-D or Ctrl-C, or the server no longer waits. */
export class Dismissed extends Error {}

/** The lines that answer one question. One reader takes them all, so that none of a paste is lost. */
export class Dialog {
  readonly #reader: Interface
  readonly #lines: AsyncIterator<string>
  #closed = false

  constructor(withdrawn: AbortSignal) {
    const { stdin: input, stderr: output } = process
    this.#reader = createInterface({ input, output, terminal: true, signal: withdrawn })
    this.#lines = this.#reader[Symbol.asyncIterator]()
    this.#reader.once('close', () => (this.#closed = true))
    // In raw mode the terminal sends no signal, and the request is what Ctrl-C should cancel.
    this.#reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'))
  }

  /** As typed. Throws `Dismissed`. */
  async line(prompt: string): Promise<string> {
    if (!this.#closed) {
      this.#reader.setPrompt(`${render(prompt).replaceAll(/\s/g, ' ')} `)
      this.#reader.prompt()
    }
    const next = await this.#lines.next()
    if (!next.done) return next.value
    process.stderr.write('\n')
    throw new Dismissed()
  }

  /** Every line up to an empty one. */
  async lines(prompt: string): Promise<string[]> {
    const given: string[] = []
    for (let text = await this.line(prompt); text !== ''; text = await this.line(prompt)) {
      given.push(text)
    }
    return given
  }

  /** It has no default, since yes may be what lets a Tool act. */
  async agrees(question: string): Promise<boolean> {
    for (;;) {
      const agreed = yesOrNo(await this.line(`${question} [y/n]`))
      if (agreed !== undefined) return agreed
      note('  Type y or n. Ctrl-D cancels the question.')
    }
  }

  close(): void {
    this.#reader.close()
  }
}

export function yesOrNo(text: string): boolean | undefined {
  if (/^(y|yes|true)$/i.test(text.trim())) return true
  return /^(n|no|false)$/i.test(text.trim()) ? false : undefined
}
