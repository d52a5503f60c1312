import type { Writable } from 'node:stream'
import { KIB } from '../../../../shared/limits.ts'
import type { Fault } from '../fault.ts'
import type { Inbox } from '../inbox.ts'
import type { Outgoing } from '../transport.ts'

/** Messages share a write until it has this size. */
const WRITE_CHARACTERS = 64 * KIB

interface Posted {
  body: string
  onWritten: (fault: Fault | undefined) => void
}

type Queued = Outgoing | Posted

function isWanted(message: Queued): boolean {
  return !('draft' in message && message.settled)
}

/**
 * Writes messages to a child no faster than it reads them. Until its turn, a request stays here
 * unsent and unwritten, so it costs no memory of its own and can still be withdrawn.
 */
export class ChildInput {
  readonly #stdin: Writable
  readonly #inbox: Inbox
  #queue: Queued[] = []
  #fault: Fault | undefined

  constructor(stdin: Writable, inbox: Inbox) {
    this.#stdin = stdin
    this.#inbox = inbox
    stdin.on('drain', () => this.#flush(true))
  }

  add(message: Queued): void {
    if ('body' in message) this.#inbox.log('sent', message.body)
    if (this.#queue.push(message) === 1) process.nextTick(() => this.#flush(false))
    else if (this.#stdin.writableNeedDrain) this.#queue = this.#queue.filter(isWanted)
  }

  /** Nothing more is written. The requests that were waiting are the Inbox's to fail. */
  close(fault: Fault): void {
    this.#fault = fault
    for (const message of this.#queue.splice(0)) if ('body' in message) message.onWritten(fault)
  }

  #flush(afterWaiting: boolean): void {
    const stdin = this.#stdin
    if (this.#fault) return this.close(this.#fault)
    while (this.#queue.length > 0 && stdin.writable && !stdin.writableNeedDrain) {
      const batch = this.#writeNext()
      // A write to a pipe that nobody reads fails at once, before any byte has left.
      const sent = !stdin.errored
      for (const message of batch) {
        if ('body' in message) message.onWritten(undefined)
        else if (!message.settled) {
          message.sent = sent
          if (afterWaiting) message.asker.onHold?.(false)
        }
      }
    }
  }

  /** Makes one write, and returns the messages that it took off the queue. */
  #writeNext(): Queued[] {
    let text = ''
    let taken = 0
    for (const message of this.#queue) {
      if (text.length >= WRITE_CHARACTERS) break
      taken++
      if (!isWanted(message)) continue
      const body = 'body' in message ? message.body : message.draft.body(message.id)
      if ('draft' in message) this.#inbox.log('sent', body, message)
      text += `${body}\n`
    }
    if (text) this.#stdin.write(text)
    return this.#queue.splice(0, taken)
  }
}
