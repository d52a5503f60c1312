import { note } from './output.ts'

/** All of stdin. `what` completes the hint that a person at a terminal gets. */
export async function readStdin(what: string): Promise<string> {
  if (process.stdin.isTTY) note(`Paste ${what}, then press Enter and Ctrl-D.`)
  const { text } = await import('node:stream/consumers')
  return text(process.stdin)
}
