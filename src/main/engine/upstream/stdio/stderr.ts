import type { Readable } from 'node:stream'
import { stripVTControlCharacters } from 'node:util'
import { KIB } from '../../../../shared/limits.ts'
import type { Inbox } from '../inbox.ts'
import { Intake } from '../intake.ts'
import type { UpstreamOptions } from '../types.ts'
import { Lines } from './lines.ts'

const LINE_BYTES = 64 * KIB
/** Far more is kept than shown, so that a secret of many lines is whole when it is masked. */
const KEPT_CHARACTERS = 64 * KIB
const SHOWN_CHARACTERS = 2000
const SHOWN_LINES = 20
const TAIL_START = ' Its stderr ends:\n'

/**
 * Logs a child's stderr, and returns the function that gives its masked tail for a message. Once
 * the child is `ending`, its last words are read without delay.
 */
export function watchStderr(
  stderr: Readable,
  ending: Promise<unknown>,
  inbox: Inbox,
  options: UpstreamOptions,
): () => string {
  const { mask } = options
  let kept = ''
  function onLine(line: string): void {
    inbox.log('stderr', line)
    kept += `${line}\n`
    if (kept.length > 2 * KEPT_CHARACTERS) kept = kept.slice(-KEPT_CHARACTERS)
  }
  const lines = new Lines({
    limit: () => LINE_BYTES,
    keepsIndent: true,
    onLine,
    onOversize: () => onLine(`(a line of over ${LINE_BYTES / KIB} KiB)`),
  })
  const intake = new Intake(stderr, options)
  stderr.on('data', (chunk: Buffer) => intake.read(chunk, lines))
  void ending.then(() => intake.close())
  return () => {
    lines.flush()
    const text = mask(stripVTControlCharacters(kept)).trimEnd().slice(-SHOWN_CHARACTERS)
    const tail = text.toWellFormed().split('\n').slice(-SHOWN_LINES).join('\n')
    return tail && TAIL_START + tail
  }
}

/** A fault's message, for a place that shows stderr by itself. */
export function withoutStderr(message: string): string {
  return message.split(TAIL_START, 1).join('')
}
