import type { ErrorBody, ErrorCode } from '../shared/errors.ts'
import { splitArgv } from './argv.ts'
import { render, type Text } from './text.ts'

const EXIT = { unsuccessful: 1, wrongUsage: 2, other: 3 } as const
const WRONG_USAGE: readonly ErrorCode[] = ['invalid_input', 'name_taken', 'not_found']

/** Read from the line itself, so that it also holds for a line that fails to parse. */
export function wantsJson(): boolean {
  return splitArgv().own.includes('--json')
}

/** JSON lets these stand unescaped in a string, and a terminal would obey them. */
const TERMINAL_CONTROLS = /[\u007f-\u009f]/g

function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(
    TERMINAL_CONTROLS,
    (control) => `\\u00${control.charCodeAt(0).toString(16)}`,
  )
  process.stdout.write(`${json}\n`)
}

/** A command's result, given once: `value` with `--json`, else what `forPeople` returns. */
export function output(value: unknown, forPeople: () => Text): void {
  if (wantsJson()) printJson(value)
  else process.stdout.write(`${render(forPeople())}\n`)
}

/** A remark that is not part of the result. It goes to stderr. */
export function note(text: Text): void {
  process.stderr.write(`${render(text)}\n`)
}

/** Exit code 1: the command ran, but its Check failed, its Call did not succeed, or the like. */
export function markUnsuccessful(): void {
  process.exitCode = EXIT.unsuccessful
}

export function fail(error: ErrorBody): void {
  if (wantsJson()) printJson({ error })
  else note(`error: ${error.message}`)
  process.exitCode = WRONG_USAGE.includes(error.code) ? EXIT.wrongUsage : EXIT.other
}

/** A reader that stops early, as `head` does, is no failure of the command. A full disk is. */
export function watchOutput(): void {
  process.stderr.on('error', () => {})
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') return
    note(`error: The result could not be written (${error.message}).`)
    process.exitCode = EXIT.other
  })
}
