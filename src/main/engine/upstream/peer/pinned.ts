import { REVISIONS } from '../../../../mcp/eras.ts'
import { Fault, isTemporary, protocolFault } from '../fault.ts'

// Why a handshake failed that was allowed only one revision.

const OR_LEAVE_IT = 'or leave the choice of revision to Toolwatch.'

export function unknownPin(revision: string): Fault {
  return protocolFault(
    `Toolwatch does not speak MCP ${revision}.`,
    `Choose one of ${REVISIONS.join(', ')}.`,
  )
}

export function otherThanPin(revision: string, spoken: readonly string[]): Fault {
  return protocolFault(
    `The server was asked for MCP ${revision}, and offered ${spoken.join(', ')} instead.`,
    `Choose a revision that it offers, ${OR_LEAVE_IT}`,
  )
}

/** A fault that says nothing about revisions, such as a missing credential, stays as it is. */
export function refusedPin(revision: string, fault: Fault): Fault {
  const { failure, reason, status } = fault
  if (reason !== 'refused' || failure.stage === 'auth' || failure.fix || isTemporary(status)) {
    return fault
  }
  const message = `The server did not accept MCP ${revision}. ${failure.message}`
  const next_step = `Choose another revision, ${OR_LEAVE_IT}`
  return new Fault(reason, { ...failure, message, next_step }, status)
}

/** A server of the other era may ignore the handshake, which looks like a slow start. */
export function pinNote(revision: string | undefined): string {
  return revision === undefined ? '' : `, asked for revision ${revision} alone,`
}
