import type { Failure } from '../../../shared/contract/checks.ts'
import { messageOf } from '../../../shared/errors.ts'
import { CONTRACTS, MIB } from '../../../shared/limits.ts'
import { shortened } from '../../../shared/text.ts'
import { formatDuration } from '../../../shared/words/durations.ts'
import { CheckFailure, type UpstreamOptions } from './types.ts'

/** The Reason that a fault gives a Call that was sent. */
export type FaultReason =
  | 'refused'
  | 'login_required'
  | 'interrupted'
  | 'timeout'
  | 'connection_lost'
  | 'invalid_response'

/** Something that went wrong with a request, in the terms of both a Check and a Call. */
export class Fault extends CheckFailure {
  readonly reason: FaultReason
  /** The HTTP status, when that was the trouble. */
  readonly status: number | undefined

  constructor(reason: FaultReason, failure: Failure, status?: number) {
    super(failure)
    this.reason = reason
    this.status = status
  }
}

const TEMPORARY_STATUSES = new Set([407, 408, 425, 429, 502, 503, 504])

/** Whether an HTTP status tells of load or of the way to the server, rather than of the request. */
export function isTemporary(status: number | undefined): boolean {
  return status !== undefined && TEMPORARY_STATUSES.has(status)
}

const SEE_TRAFFIC = 'Look at its Traffic and the server’s own log, then fix the server.'

/** The end of a failure that the strict contract causes and the extended one would not. */
export const EXTENDED_ACCEPTS = {
  next_step: 'The extended contract accepts this: switch the Connection to it.',
  fix: { action: 'use_extended' },
} as const

export function asFault(error: unknown): Fault {
  if (error instanceof Fault) return error
  if (error instanceof CheckFailure) {
    const lapsed = error.failure.fix?.action === 'sign_in'
    return new Fault(lapsed ? 'login_required' : 'connection_lost', error.failure)
  }
  return new Fault('connection_lost', {
    stage: 'connect',
    message: messageOf(error),
    next_step: 'Check the Connection’s settings.',
  })
}

export function protocolFault(message: string, nextStep: string = SEE_TRAFFIC): Fault {
  return new Fault('invalid_response', { stage: 'protocol', message, next_step: nextStep })
}

export function limitFault(message: string): Fault {
  return new Fault('invalid_response', {
    stage: 'limit',
    message,
    next_step: 'Have the server send less: fewer or smaller Tools, or smaller pages and results.',
  })
}

export function oversizeFault(limit: number): Fault {
  const fault = limitFault(`The server’s response is over the limit of ${limit / MIB} MiB.`)
  const wider = CONTRACTS.extended.responseBytes
  if (limit >= wider) return fault
  return new Fault(fault.reason, {
    ...fault.failure,
    ...EXTENDED_ACCEPTS,
    next_step: `The extended contract accepts ${wider / MIB} MiB: switch the Connection to it.`,
  })
}

export function timeoutFault(what: string, ms: number): Fault {
  return new Fault('timeout', {
    stage: 'timeout',
    message: `${what} within ${formatDuration(ms)}.`,
    next_step: 'Check that the server is running and not stuck or overloaded.',
  })
}

export function closedFault(): Fault {
  return new Fault('interrupted', {
    stage: 'connect',
    message: 'Toolwatch closed its connection to the server.',
    next_step: 'Try again.',
  })
}

const QUOTED_CHARACTERS = 300

/** A server's words, fit for a message: masked before they are cut, and on one line. */
export function quoted(text: string, mask: UpstreamOptions['mask']): string {
  return shortened(mask(text), QUOTED_CHARACTERS).replaceAll(/\s+/g, ' ').trim()
}
