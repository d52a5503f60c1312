import { wantsJson, note } from './output.ts'
import { render } from './text.ts'

export function canAsk(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && !wantsJson()
}

/** One line from the person at the terminal; '' when they press Ctrl-D. */
export async function ask(question: string, { hidden = false } = {}): Promise<string> {
  const { createInterface } = await import('node:readline')
  const prompt = `${render(question)} `
  if (hidden) process.stderr.write(prompt)
  // With no output, the terminal's own echo is off and readline writes none.
  const output = hidden ? undefined : process.stderr
  const reader = createInterface({ input: process.stdin, output, terminal: true })
  const answer = await new Promise<string>((resolve) => {
    reader.once('close', () => resolve('')).question(prompt, resolve)
    reader.once('SIGINT', () => process.exit(130))
  })
  reader.close()
  if (hidden) process.stderr.write('\n')
  return answer.trim()
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`))
}

/** All of stdin. `what` completes the hint that a person at a terminal gets. */
export async function readStdin(what: string): Promise<string> {
  if (process.stdin.isTTY) note(`Paste ${what}, then press Enter and Ctrl-D.`)
  const { text } = await import('node:stream/consumers')
  return text(process.stdin)
}
